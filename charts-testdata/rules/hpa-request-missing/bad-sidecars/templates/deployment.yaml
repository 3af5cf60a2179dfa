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
          image: shop:1
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
        - name: logs # want "ContainerResource"
          image: logs:1
      initContainers:
        - name: setup
          image: setup:1
        - name: proxy # want
          image: proxy:1
          restartPolicy: Always
