apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
{{/* un commentaire */}}
data:
  title: {{ printf "%s »" .Values.title | quote }}
