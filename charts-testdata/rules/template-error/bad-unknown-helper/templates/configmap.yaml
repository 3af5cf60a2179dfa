apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  name: {{ include "shop.fullnme" . }} # want "did you mean \"shop.fullname\""
