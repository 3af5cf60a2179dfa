apiVersion: v1
kind: ResourceQuota
metadata:
  name: team
spec:
  hard:
    request.cpu: 4 # want
