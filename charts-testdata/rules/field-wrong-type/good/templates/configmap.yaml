apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  PORT: {{ .Values.port | quote }}
