apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  flags: {{ tpl .Values.flags . | quote }} # want "maxBytes: \"5000000\""
