apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  mail.yaml: |
    {{- toYaml .Values.mail | nindent 4 }}
