apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  level: {{ .Values.logLevel }}
  {{- range .Values.hosts }}
  {{ .name }}: {{ .port | default 80 | quote }}
  {{- end }}
