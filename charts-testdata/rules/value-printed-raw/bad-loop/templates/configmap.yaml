apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  {{- range $name, $value := .Values.env }}
  {{ $name }}: {{ $value | quote }} # want "MAX_BYTES: \"5000000\""
  {{- end }}
