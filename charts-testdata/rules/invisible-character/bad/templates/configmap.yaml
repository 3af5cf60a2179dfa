apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  port: {{ .Values.server.port | quote }}
