apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  TOKEN: {{ .Values.auth.token | b64enc }} # want "auth.token is not set"
