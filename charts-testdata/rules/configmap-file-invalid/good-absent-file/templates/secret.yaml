apiVersion: v1
kind: Secret
metadata:
  name: files
data:
  {{- (.Files.Glob "files/*").AsSecrets | nindent 2 }}
