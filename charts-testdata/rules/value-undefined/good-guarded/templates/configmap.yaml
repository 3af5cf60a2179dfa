apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  proxy: {{ .Values.proxy | quote }}
  prefix: {{ .Values.prefix | quote }}
  level: {{ .Values.level | default "" | quote }}
  {{- with .Values.zone }}
  zone: {{ . }}
  {{- end }}
