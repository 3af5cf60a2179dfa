resources:
  requests:
    cpu: 100m
    memory: 256Mi
  limits:
    memory: 256Mi
