cacheSize: 2Gi
resources:
  limits:
    memory: 1Gi
