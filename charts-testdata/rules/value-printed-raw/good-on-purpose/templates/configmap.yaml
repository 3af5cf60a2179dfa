apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  query: {{ .Values.query | quote }}
  {{- with .Values.sample }}
  sample: {{ . | quote }}
  {{- end }}
  type: map[string]int
