apiVersion: v1
kind: ConfigMap
metadata:
  name: shop
data:
  GOMEMLIMIT: 950MiB
