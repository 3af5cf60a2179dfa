resources:
  requests:
    cpu: 500m
  limits:
    cpu: 1
