apiVersion: batch/v1
kind: CronJob
metadata:
  name: {{ .Release.Name }}
spec:
  schedule: {{ .Values.schedule | quote }}
  concurrencyPolicy: Forbid
  successfulJobsHistoryLimit: {{ .Values.historyLimit }}
  jobTemplate:
    spec:
      ttlSecondsAfterFinished: {{ .Values.ttlSeconds }}
      template:
        spec:
          restartPolicy: Never
          containers:
            - name: sync
              image: example.com/sync:1.0.0
              resources:
                {{- toYaml .Values.resources | nindent 16 }}
