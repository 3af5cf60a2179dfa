resources:
  requests:
    cpu: 250m
    memory: 360Mi
  limits: {memory: 448Mi}
