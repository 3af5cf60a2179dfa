apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  files: {{ mustToYaml .Values.files | quote }} # want "mustToYaml exists only in Helm 4" "use toYaml"
