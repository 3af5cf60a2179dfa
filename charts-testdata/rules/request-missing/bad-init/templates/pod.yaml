apiVersion: v1
kind: Pod
metadata:
  name: shop
spec:
  containers:
    - name: app
      image: shop:1
      resources:
        {{- toYaml .Values.resources | nindent 8 }}
  initContainers:
    - name: setup # want note
      image: setup:1
    - name: proxy
      image: proxy:1
      restartPolicy: Always
      resources:
        requests: # want "no memory request"
          cpu: 10m
