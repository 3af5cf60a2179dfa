apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  app.json: |
    {"name": {{ .Values.name | toJson }}}
