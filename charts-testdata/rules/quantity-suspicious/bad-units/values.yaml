resources:
  requests:
    cpu: 0.5m # want "meant 0.5"
    memory: 256 # want "256Mi"
  limits:
    cpu: 1Gi # want "meant 1"
    memory: 2Mi # want "2Gi"
