targetCPU: 95 # want "below 91%"
resources:
  requests:
    cpu: 500m
  limits:
    cpu: 500m
