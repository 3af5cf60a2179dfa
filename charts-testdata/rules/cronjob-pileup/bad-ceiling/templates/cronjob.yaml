apiVersion: batch/v1
kind: CronJob
metadata:
  name: sync
spec:
  schedule: "*/5 * * * *"
  concurrencyPolicy: Forbid
  successfulJobsHistoryLimit: 24 # want "reaches the ceiling of 20 pods" "after 100 minutes"
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          containers:
            - name: work
              image: example.com/work:1
              resources:
                requests: {cpu: 200m, memory: 64Mi}
                limits: {cpu: 400m, memory: 64Mi}
