apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  shop.conf:
    {{/* want-1 "shop.conf: |" */}}
    {{- toYaml .Values.files | nindent 4 }}
