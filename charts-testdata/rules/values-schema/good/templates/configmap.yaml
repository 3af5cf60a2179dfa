apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  workers: {{ .Values.workers | quote }}
