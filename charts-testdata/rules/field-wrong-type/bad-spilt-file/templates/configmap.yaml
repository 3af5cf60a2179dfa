apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
{{/* want+4 "mail.conf is empty" "nindent 4" */}}
data:
  {{- range $name, $settings := .Values.files }}
  {{ $name }}: |
    {{- toYaml $settings | nindent 2 }}
  {{- end }}
