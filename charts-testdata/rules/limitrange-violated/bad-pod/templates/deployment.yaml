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
        - name: logs
          image: logs:1
          resources:
            limits:
              memory: 512Mi
