schedule: "*/2 * * * *"
historyLimit: 5000
ttlSeconds: 604800
resources:
  requests:
    cpu: 100m
    memory: 128Mi
  limits:
    memory: 128Mi
