apiVersion: v1
kind: Pod
metadata:
  name: shop
spec:
  containers:
    - name: app
      image: app:1
      resources:
        limits:
          memory: {{ .Values.memory }}Mi
