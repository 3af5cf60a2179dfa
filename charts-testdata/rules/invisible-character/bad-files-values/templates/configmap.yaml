apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  {{- range $name, $settings := .Values.files }}
  {{ $name }}: |
    {{- toYaml $settings | nindent 4 }}
  {{- end }}
