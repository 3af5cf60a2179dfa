apiVersion: v1
kind: ResourceQuota
metadata:
  name: team
spec:
  hard:
    count/pods: "30"
