apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  # want+3
  shop.yaml: |
    cart:
      size: 20
