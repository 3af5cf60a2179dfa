apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  MODE: {{ default 'fast' .Values.mode }} # want "malformed character constant" "double quotes"
