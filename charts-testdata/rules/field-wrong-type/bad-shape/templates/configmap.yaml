apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  HOSTS: {{ .Values.hosts }} # want "join its items" ".Values.hosts | quote }}"
