apiVersion: batch/v1
kind: CronJob
metadata:
  name: sync
spec:
  schedule: "* * * * *"
  concurrencyPolicy: Allow # want "1,440 unfinished pods"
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
