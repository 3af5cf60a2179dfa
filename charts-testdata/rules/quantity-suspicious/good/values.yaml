resources:
  limits:
    cpu: 1000m
    memory: 512Mi
