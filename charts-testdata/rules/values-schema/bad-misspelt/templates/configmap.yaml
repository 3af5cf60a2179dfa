apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  WORKERS: {{ .Values.workers | quote }}
