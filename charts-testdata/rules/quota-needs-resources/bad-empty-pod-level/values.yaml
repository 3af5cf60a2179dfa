resources:
  requests:
    cpu: 100m
    memory: 256Mi
  limits: # want
    memory: 256Mi
