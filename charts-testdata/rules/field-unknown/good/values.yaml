resources:
  requests: {cpu: 100m, memory: 64Mi}
  limits: {memory: 64Mi}
