image:
  repository: registry.example.com/shop
  tag: "" # default: the chart's appVersion

web:
  replicas: 2 # without autoscaling
  autoscaling:
    enabled: true
    minReplicas: 2
    maxReplicas: 20
    targetCPUUtilizationPercentage: 50
  resources:
    requests:
      cpu: 500m
      memory: 1Gi
    limits:
      memory: 1Gi

worker:
  replicas: 2
  resources:
    requests:
      cpu: 100m
      memory: 256Mi
    limits:
      cpu: 250m
      memory: 384Mi

report:
  schedule: "0 2 * * *"
  resources:
    requests:
      cpu: "2"
      memory: 4Gi
    limits:
      memory: 4Gi

# Each entry becomes a file under /etc/shop.
config:
  shop.properties:
    cart.timeout: 30m
    log.level: info
