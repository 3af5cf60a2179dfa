apiVersion: v1
kind: ResourceQuota
metadata:
  name: team
spec:
  hard:
    limits.cpu: 4
  scopes: [NotBestEffort]
