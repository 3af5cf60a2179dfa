apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
{{/* want+3 "mail.host is not set" */}}
data:
  mail.conf: |
    host={{ .Values.mail.host }}
    port=25
