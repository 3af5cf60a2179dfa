apiVersion: v1
kind: LimitRange
metadata:
  name: bounds
spec:
  limits:
    - type: Container
      default:
        memory: 2Gi # want "above max 1Gi"
      max:
        memory: 1Gi
