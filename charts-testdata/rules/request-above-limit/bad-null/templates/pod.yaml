apiVersion: v1
kind: Pod
metadata:
  name: shop
spec:
  containers:
    - name: app
      image: app:1
      resources:
        requests:
          cpu: 100m
        limits:
          cpu: null # want "reads as 0"
