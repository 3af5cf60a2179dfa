apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: shop
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 100Gi # want
