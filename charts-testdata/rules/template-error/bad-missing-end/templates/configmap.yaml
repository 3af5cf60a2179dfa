apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  {{- if .Values.files }}
  mode: files # want "the if on line 6 is never closed"
