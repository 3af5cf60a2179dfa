apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  logo: a
binaryData:
  logo: YQ== # want "both data and binaryData"
