apiVersion: v1
kind: Pod
metadata:
  name: shop
spec:
  containers:
    - name: app
      image: example.com/shop:1.0
      resource: # want "did you mean \"resources\""
        {{- toYaml .Values.resources | nindent 8 }}
      nodeSelector: {disk: ssd} # want "it belongs in spec;"
