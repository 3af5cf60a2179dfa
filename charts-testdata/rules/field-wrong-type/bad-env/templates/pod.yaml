apiVersion: v1
kind: Pod
metadata:
  name: shop
spec:
  containers:
    - name: app
      image: example.com/shop:1.0
      env:
        {{- toYaml .Values.env | nindent 8 }}
        - name: RETRIES
          value: 3 # want "value: \"3\""
      ports:
        - containerPort: {{ .Values.port | quote }} # want "without quotes"
