apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  # HOST: {{ .Values.db.host }} # want "in a YAML comment"
