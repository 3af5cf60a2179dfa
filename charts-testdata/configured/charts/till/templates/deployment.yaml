apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  selector:
    matchLabels: {app: till}
  template:
    metadata:
      labels: {app: till}
    spec:
      containers:
        - name: app
          image: example.com/till:1
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
        - name: proxy
          image: example.com/proxy:1
          resources:
            requests: {cpu: 10m, memory: 32Mi}
