resources:
  limits:
    memory: 2Gi # want "above the maximum 1Gi"
