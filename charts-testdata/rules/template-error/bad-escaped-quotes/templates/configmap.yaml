apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  MODE: "{{ default \"fast\" .Values.mode }}" # want "need no backslash"
