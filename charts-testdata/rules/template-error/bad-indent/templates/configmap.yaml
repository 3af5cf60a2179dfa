apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
{{/* want+4 "eats the newline" "use nindent" */}}
data:
  {{- range $name, $settings := .Values.files }}
  {{ $name }}: |
    {{- toYaml $settings | indent 4 }}
  {{- end }}
