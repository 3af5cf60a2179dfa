apiVersion: v1
kind: ConfigMap
metadata:
  name: images
binaryData:
  {{- (.Files.Glob "images/*").AsSecrets | nindent 2 }}{{/* want "no file of the chart matches \"images/*\"" */}}
---
apiVersion: v1
kind: Secret
metadata:
  name: certificates
data:
  {{- (.Files.Glob "certs/*").AsSecrets | nindent 2 }}{{/* want "no file of the chart matches \"certs/*\"" */}}
---
apiVersion: v1
kind: Secret
metadata:
  name: licence
data:
  key: {{ .Files.Get "licence.key" | b64enc | quote }}{{/* want "the chart has no file licence.key" */}}
