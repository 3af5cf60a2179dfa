apiVersion: batch/v1
kind: Job
metadata:
  name: migrate-{{ .Release.Revision }}
  annotations:
    helm.sh/hook: pre-upgrade
spec: # want "pile up"
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: app
          image: app:1
