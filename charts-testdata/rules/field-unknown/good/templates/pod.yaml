apiVersion: v1
kind: Pod
metadata:
  name: shop
spec:
  containers:
    - name: app
      image: example.com/shop:1.0
      resources:
        {{- toYaml .Values.resources | nindent 8 }}
