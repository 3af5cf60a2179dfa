apiVersion: v1
kind: Pod
metadata:
  name: shop
  annotations:
    helm.sh/hook: test
spec:
  containers:
    - name: app
      image: app:1
