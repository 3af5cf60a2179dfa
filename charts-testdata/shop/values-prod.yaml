# Production. Apply with: helm upgrade shop . -f values-prod.yaml
web:
  autoscaling:
    minReplicas: 3
    maxReplicas: 30

config:
  shop.properties:
    log.level: warn
