apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: shop
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: {{ .Values.size }}
