apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  size: {{ .Values.size | default 0 | quote }}
