apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
{{/* want+3 "`-}}` eats the newline" */}}
data:
  level: info
  {{- if .Values.debug -}}
  debug: "true"
  {{- end }}
