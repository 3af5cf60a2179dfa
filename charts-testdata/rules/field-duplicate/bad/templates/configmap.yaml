apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  LOG_LEVEL: {{ .Values.logLevel | quote }}
  LOG_LEVEL: info # want "the first one is lost"
