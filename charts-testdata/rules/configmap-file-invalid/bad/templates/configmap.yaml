apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
{{/* want+3 "not valid JSON" */}}
data:
  app.json: |
    {"name": {{ .Values.name }}}
