server:
  port: 8080 # want "after a key"
