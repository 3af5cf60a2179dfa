apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-settings
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: Pages # want "may hold only"
