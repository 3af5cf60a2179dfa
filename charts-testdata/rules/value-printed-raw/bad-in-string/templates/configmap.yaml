apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  ARGS: "--brokers={{ .Values.brokers }}" # want "join its items"
  LABELS: {{ .Values.labels }} # want "{{ toJson .Values.labels | quote }}"
