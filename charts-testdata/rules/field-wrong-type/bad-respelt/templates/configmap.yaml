apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  {{- toYaml .Values.settings | nindent 2 }}
