resources:
  requests:
    cpu: 100m
  limits:
    cpu: 500m # want "at most 2 times"
