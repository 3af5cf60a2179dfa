apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  title: {{ .values.title }} # want "did you mean .Values?"
