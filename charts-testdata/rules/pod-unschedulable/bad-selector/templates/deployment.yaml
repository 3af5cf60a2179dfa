apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      nodeSelector:
        pool: genral # want "0/1 nodes are available: 1 did not match"
      containers:
        - name: app
          image: example.com/web:1
          resources:
            requests:
              cpu: 500m
              memory: {{ .Values.memory }}
            limits:
              memory: {{ .Values.memory }}
