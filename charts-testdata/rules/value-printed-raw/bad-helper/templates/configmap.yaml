apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  db: {{ include "shop.db" . | quote }}
