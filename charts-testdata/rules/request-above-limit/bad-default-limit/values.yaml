resources:
  requests:
    cpu: 1 # want "LimitRange"
