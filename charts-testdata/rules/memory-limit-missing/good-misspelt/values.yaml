resources:
  requests:
    cpu: 100m
    memory: 256Mi
  limit:
    memory: 256Mi
