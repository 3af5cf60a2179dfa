maxReplicas: 12
resources:
  requests: {cpu: 500m, memory: 360Mi}
  limits: {memory: 448Mi}
