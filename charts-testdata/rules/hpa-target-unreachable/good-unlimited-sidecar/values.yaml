targetCPU: 95
resources:
  requests:
    cpu: 500m
  limits:
    cpu: 500m
