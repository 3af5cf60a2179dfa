apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  NAME: {{ .Values.name }}
