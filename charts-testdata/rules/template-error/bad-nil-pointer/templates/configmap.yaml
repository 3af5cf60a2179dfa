apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  host: {{ .Values.databse.host }} # want "databse is not set" "the values have database"
