resources:
  limits:
    memory: 0 # want "set to 0"
