apiVersion: v1
kind: Pod
metadata:
  name: shop
spec:
  containers: # want "has no containers"
    {{- range .Values.containers }}
    - {{ toJson . }}
    {{- end }}
