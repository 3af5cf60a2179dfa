apiVersion: apps/v1
kind: Deployment
metadata:
  name: shop
spec:
  selector:
    matchLabels: {app: shop}
  template:
    metadata:
      labels: {app: shop}
      annotations:
        revision: {{ .Release.Revision | quote }}
    spec:
      containers:
        - name: app
          image: example.com/shop:1.0
          envFrom:
            - configMapRef:
                name: settings
