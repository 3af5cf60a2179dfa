apiVersion: v1
kind: Pod
metadata:
  name: shop
spec:
  containers:
    - name: app
      image: app:1
      resources:
        requests:
          cpu: {{ .Values.cpu.request }}
          memory: {{ .Values.memory.request }}Mi
        limits:
          cpu: {{ .Values.cpu.limit }} # want "cpu.limit is not set"
          memory: {{ .Values.memory.limit }}Mi # want "above its limit 0" "memory.limit is not set"
