apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
{{/* want+2 "toYaml $settings | nindent 4" */}}
data:
  {{- range $name, $settings := .Values.files }}
  {{ $name }}: |
    {{- toYaml $settings | nindent 4 }}
  {{- end }}
