cacheSize: 2Gi # want
resources:
  limits:
    memory: 1Gi
