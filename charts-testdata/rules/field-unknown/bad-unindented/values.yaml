resources:
  limits:
    memory: 64Mi
  requests:
    memory: 64Mi
