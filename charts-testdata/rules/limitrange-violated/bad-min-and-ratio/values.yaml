resources:
  requests:
    cpu: 10m # want "below the minimum"
    memory: 128Mi
  limits:
    memory: 512Mi # want "4 times"
