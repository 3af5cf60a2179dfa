apiVersion: batch/v1
kind: CronJob
metadata:
  name: sync
spec:
  schedule: "*/5 * * * *"
  concurrencyPolicy: Forbid
  failedJobsHistoryLimit: 20 # want note "if its runs fail" "140 finished pods"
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
