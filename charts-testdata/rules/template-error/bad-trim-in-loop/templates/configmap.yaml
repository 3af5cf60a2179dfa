apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
{{/* want+5 "eats the newline" */}}
data:
  {{- range $name, $settings := .Values.files }}
  {{ $name }}: |
    {{- range $key, $value := $settings }}
    {{- $key }}={{ $value }}
    {{- end }}
  {{- end }}
