apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  NAME: {{ template "shop.name" . | indent 1 }} # want "use include"
