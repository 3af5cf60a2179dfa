apiVersion: example.com/v1
kind: Cache
metadata:
  name: shop
spec:
  size: 2
