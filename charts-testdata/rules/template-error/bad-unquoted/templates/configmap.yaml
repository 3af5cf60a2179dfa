apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  title: {{ .Values.title }} {{/* want ".Values.title | quote" */}}
