apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  TAG: {{ .Values.image.tag }} # want "image is not a map"
