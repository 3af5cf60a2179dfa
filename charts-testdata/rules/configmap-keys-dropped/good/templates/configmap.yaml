apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  {{- range $name, $settings := .Values.files }}
  {{ $name }}: |
    {{- range $key, $value := $settings }}
    {{ $key }}={{ $value }}
    {{- end }}
  {{- end }}
