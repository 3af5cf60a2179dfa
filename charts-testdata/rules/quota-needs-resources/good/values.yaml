resources:
  requests:
    memory: 256Mi
  limits:
    memory: 256Mi
