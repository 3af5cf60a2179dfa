apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
{{/* want+3 */}}
data:
  ports: |
    {{- range $port := .Values.ports }}
    {{ printf "%v" $port }}
    {{- end }}
