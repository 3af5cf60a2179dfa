apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
{{/* want+3 "mail.conf is empty" "nindent 4" */}}
data:
  mail.conf: |
    {{- toYaml .Values.mail | nindent 2 }}
