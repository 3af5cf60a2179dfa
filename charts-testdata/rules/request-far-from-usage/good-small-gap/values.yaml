resources:
  requests:
    cpu: 100m
    memory: 360Mi
  limits: {memory: 448Mi}
