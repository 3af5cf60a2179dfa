apiVersion: batch/v1
kind: CronJob
metadata:
  name: sync
spec:
  schedule: "*/5 * * * *"
  concurrencyPolicy: Allow # want note "288 unfinished pods"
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
