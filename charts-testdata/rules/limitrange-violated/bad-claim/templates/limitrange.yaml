apiVersion: v1
kind: LimitRange
metadata:
  name: bounds
spec:
  limits:
    - type: PersistentVolumeClaim
      max:
        storage: 10Gi
