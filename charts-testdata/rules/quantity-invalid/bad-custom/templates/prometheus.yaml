apiVersion: monitoring.coreos.com/v1
kind: Prometheus
metadata:
  name: shop
spec:
  resources:
    {{- toYaml .Values.resources | nindent 4 }}
