targetCPU: 75
resources:
  requests:
    cpu: 500m
  limits:
    cpu: 500m
