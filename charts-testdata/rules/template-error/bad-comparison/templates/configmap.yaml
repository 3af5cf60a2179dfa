apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  MANY: {{ gt .Values.workers 1 | quote }} # want "convert the value with int"
