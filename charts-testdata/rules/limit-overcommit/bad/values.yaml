resources:
  requests:
    cpu: 100m
    memory: 256Mi
  limits:
    cpu: 8 # want "80 times"
    memory: 4Gi # want "16 times"
