{{- range list "shop-web" "shop-background" }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ . }}
spec:
  selector: {matchLabels: {app: {{ . }} }}
  template:
    metadata: {labels: {app: {{ . }} }}
    spec:
      containers:
        - {name: app, image: "app:1", resources: {requests: {cpu: 100m}}}
{{- end }}
