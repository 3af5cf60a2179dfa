apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
{{/* want+3 "eats the newline" "toYaml $settings | nindent 4" */}}
data:
  {{- range $name, $settings := .Values.files }}
  {{- $name }}: |
    {{- toYaml $settings | indent 4 }}
  {{- end }}
