apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  {{- range .Values.hosts }}
  {{ . }}: {{ include "shop.name" . }} # want "pass $," " $ }}"
  {{- end }}
