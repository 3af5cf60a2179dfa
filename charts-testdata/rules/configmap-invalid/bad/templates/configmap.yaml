apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  conf.d/site.conf: listen 8080; # want "not a valid ConfigMap key"
