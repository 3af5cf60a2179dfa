apiVersion: v1
kind: ResourceQuota
metadata:
  name: team
  namespace: default
spec:
  hard:
    cpu: "4"
