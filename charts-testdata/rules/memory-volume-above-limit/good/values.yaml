cacheSize: 256Mi
resources:
  limits:
    memory: 1Gi
