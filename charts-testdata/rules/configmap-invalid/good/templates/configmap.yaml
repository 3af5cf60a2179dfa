apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  site.conf: listen 8080;
