apiVersion: v1
kind: Pod
metadata:
  name: shop
spec:
  containers:
    - name: app
      image: example.com/shop:1.0
      {{/* want+2 "only the first line" */}}
      resources:
        {{ toYaml .Values.resources }}
