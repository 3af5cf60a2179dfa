resources:
  limit: {memory: 64Mi} # want "did you mean \"limits\""
  cpu: 100m # want "resources.requests"
