resources:
  requests:
    cpu: 400m
    memory: 256Mi
  limits:
    cpu: 2
    memory: 1Gi
