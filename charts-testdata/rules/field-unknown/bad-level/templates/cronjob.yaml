apiVersion: batch/v1
kind: CronJob
metadata:
  name: report
spec:
  schedule: "@daily"
  ttlSecondsAfterFinished: 60 # want "belongs in spec.jobTemplate.spec;"
  nodeSelector: {pool: batch} # want "belongs in spec.jobTemplate.spec.template.spec;"
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          volumeMounts: [] # want "belongs in spec.jobTemplate.spec.template.spec.containers[0];"
          containers:
            - name: app
              image: app:1
              securityContext: {{- toYaml .Values.securityContext | nindent 16 }}
