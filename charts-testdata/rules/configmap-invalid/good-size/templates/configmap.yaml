apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  large: {{ repeat 1048576 "x" }}
