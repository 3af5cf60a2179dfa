apiVersion: batch/v1
kind: Job
metadata:
  name: migrate-{{ .Release.Revision }}
  annotations:
    helm.sh/hook: pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation, hook-succeeded
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: app
          image: app:1
