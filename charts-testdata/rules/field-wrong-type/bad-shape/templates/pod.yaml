apiVersion: v1
kind: Pod
metadata:
  name: shop
spec:
  containers:
    - name: app
      image: app:1
      env: {{- toYaml .Values.env | nindent 8 }}
