resources:
  requests:
    cpu: 100m
  limits:
    cpu: 1000
