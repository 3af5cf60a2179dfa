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
    spec:
      containers:
        - name: app
          image: app:1
          resources:
            requests:
              memory: 768Mi
      initContainers:
        - name: proxy
          image: proxy:1
          restartPolicy: Always
          resources:
            requests:
              memory: 512Mi
      resources:
        limits:
          memory: 1Gi
