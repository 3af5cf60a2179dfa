minReplicas: 10
maxReplicas: 100
target: 70
resources:
  requests:
    cpu: 100m
    memory: 128Mi
  limits:
    memory: 128Mi
