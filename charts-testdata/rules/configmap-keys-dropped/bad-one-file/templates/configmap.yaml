apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
{{/* want+3 ".Values.mail | toYaml | nindent 4" */}}
data:
  mail.conf: |
    {{- range $key, $value := .Values.mail }}
    {{ $value }}
    {{- end }}
