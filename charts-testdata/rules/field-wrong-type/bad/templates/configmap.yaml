apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  PORT: {{ .Values.port }} # want "must be a string" "{{ .Values.port | quote }}"
