apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  host: {{ required "the database host is required" .Values.db.host }} # want "the database host is required" "--set db.host="
