targetCPU: 100 # want
resources:
  requests:
    cpu: 100m
  limits:
    cpu: 110m
