apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-config
  labels:
    {{- include "shop.labels" . | nindent 4 }}
data:
  {{- range $file, $settings := .Values.config }}
  {{ $file }}: |
    {{- range $key, $value := $settings }}
    {{ $key }}={{ $value }}
    {{- end }}
  {{- end }}
