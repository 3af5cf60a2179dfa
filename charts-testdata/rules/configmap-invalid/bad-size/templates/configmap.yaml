apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  small: a
  large: {{ repeat 1048576 "x" }} # want "above the limit of 1 MiB"
