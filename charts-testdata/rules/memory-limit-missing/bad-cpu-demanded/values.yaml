resources:
  requests:
    cpu: 100m
    memory: 256Mi
  limits: # want "no CPU limit"
    memory: 256Mi
