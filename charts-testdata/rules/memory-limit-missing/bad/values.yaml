resources: # want
  requests:
    cpu: 100m
    memory: 256Mi
