{{- range .Values.names }}
apiVersion: v1 # want "no `---` between them"
kind: ConfigMap
metadata:
  name: {{ . }}
data:
  ROLE: {{ . }}
{{- end }}
