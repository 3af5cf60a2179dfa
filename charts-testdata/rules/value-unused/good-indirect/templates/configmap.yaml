apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  mail: {{ toJson .Values.mail | quote }}
  greeting: {{ tpl .Values.greeting . }}
  motd: {{ tpl (.Files.Get "motd.txt") . | quote }}
  relay: {{ index .Values "mail-relay" "host" }}
  {{- if .Values.debug }}
  debugPort: {{ .Values.debugPort | quote }}
  {{- end }}
