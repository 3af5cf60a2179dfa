apiVersion: batch/v1
kind: CronJob
metadata:
  name: sync
spec:
  schedule: "*/5 * * * *"
  concurrencyPolicy: Forbid
  successfulJobsHistoryLimit: 500
  jobTemplate:
    spec:
      ttlSecondsAfterFinished: 3600
      template:
        spec:
          restartPolicy: Never
          containers:
            - name: work
              image: example.com/work:1
              resources:
                requests: {cpu: 200m, memory: 64Mi}
                limits: {cpu: 400m, memory: 64Mi}
