apiVersion: v1
kind: LimitRange
metadata:
  name: bounds
spec:
  limits:
    - type: Container
      default:
        memory: 512Mi
      max:
        memory: 1Gi
