apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  DB_HOST: {{ .Values.db.hostname | quote }} # want "did you mean db.host"
