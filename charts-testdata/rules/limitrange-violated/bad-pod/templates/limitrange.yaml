apiVersion: v1
kind: LimitRange
metadata:
  name: bounds
spec:
  limits:
    - type: Pod
      max:
        memory: 1Gi
