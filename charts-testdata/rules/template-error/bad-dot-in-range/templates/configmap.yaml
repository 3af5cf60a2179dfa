apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  {{- range .Values.zones }}
  {{ . }}: {{ .Values.region }} # want "out of reach" "$.Values.region"
  {{- end }}
