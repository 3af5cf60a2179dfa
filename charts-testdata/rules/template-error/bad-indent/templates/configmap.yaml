apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
{{/* want+3 "eats the newline" "use nindent" */}}
data:
  files.yaml: |
    {{- toYaml .Values.files | indent 4 }}
