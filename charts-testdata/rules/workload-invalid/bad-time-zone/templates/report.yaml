apiVersion: batch/v1
kind: CronJob
metadata:
  name: report
spec:
  schedule: "CRON_TZ=UTC 0 3 * * *" # want "spec.timeZone"
  concurrencyPolicy: forbid # want
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          containers:
            - name: app
              image: shop:1
