apiVersion: v1
kind: ConfigMap
metadata:
  name: shop
data:
  GOMEMLIMIT: 2GiB # want
