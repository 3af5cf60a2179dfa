apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  {{ toYaml .Values.settings }} {{/* want "{{- toYaml .Values.settings | nindent 2 }}" */}}
  zone: a
