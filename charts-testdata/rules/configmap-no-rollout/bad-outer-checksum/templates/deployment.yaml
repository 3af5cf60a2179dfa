apiVersion: apps/v1
kind: Deployment
metadata:
  name: shop
  annotations:
    checksum/settings: {{ include (print $.Template.BasePath "/configmap.yaml") . | sha256sum }}
spec:
  selector: {matchLabels: {app: shop}}
  template:
    metadata: {labels: {app: shop}}
    spec:
      containers:
        - name: app
          image: app:1
          envFrom:
            - configMapRef: {name: settings} # want "of the Deployment itself"
