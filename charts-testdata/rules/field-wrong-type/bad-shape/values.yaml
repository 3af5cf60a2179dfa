hosts: [a, b]
env: # want "a name and a value"
  DEBUG: "1"
