apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  MAX_BYTES: {{ .Values.maxBytes | int64 | quote }}
