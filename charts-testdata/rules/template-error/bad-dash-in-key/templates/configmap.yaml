apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  host: {{ .Values.mail-relay.host }} # want "(index .Values \"mail-relay\" \"host\")"
