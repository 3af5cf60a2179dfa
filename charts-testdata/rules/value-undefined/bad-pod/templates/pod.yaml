apiVersion: v1
kind: Pod
metadata:
  name: shop
spec:
  containers:
    - name: app
      image: example.com/shop:1.0
      env:
        - name: URL
          value: "https://{{ .Values.domain }}/" # want "the env var URL"
      resources:
        {{/* want+1 "did you mean resources" */}}
        {{- toYaml .Values.resouces | nindent 8 }}
