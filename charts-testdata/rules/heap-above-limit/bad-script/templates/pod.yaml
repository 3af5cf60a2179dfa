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
      command:
        - sh
        - -c
        - |
          cd /app
          exec node --max-old-space-size=4096 . # want "is above"
