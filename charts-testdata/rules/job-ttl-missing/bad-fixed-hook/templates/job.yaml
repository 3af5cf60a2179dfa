apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
  annotations:
    helm.sh/hook: pre-upgrade
spec: # want note
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: app
          image: app:1
