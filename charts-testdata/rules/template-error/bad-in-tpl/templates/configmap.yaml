apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  URL: {{ tpl .Values.url . }} # want "db is not set"
