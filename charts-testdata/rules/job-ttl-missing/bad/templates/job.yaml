apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
spec: # want "runs the Job again"
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: app
          image: app:1
