apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  MAX_BYTES: {{ .Values.maxBytes | quote }} # want "printed as 5e+06, not as 5000000" "| int64 | quote"
