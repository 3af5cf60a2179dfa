apiVersion: batch/v1
kind: CronJob
metadata:
  name: {{ .Release.Name }}-report
  labels:
    {{- include "shop.labels" . | nindent 4 }}
spec:
  schedule: {{ .Values.report.schedule | quote }}
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      ttlSecondsAfterFinished: 86400
      template:
        spec:
          restartPolicy: Never
          containers:
            - name: report
              image: {{ include "shop.image" . | quote }}
              args: [report]
              resources:
                {{- toYaml .Values.report.resources | nindent 16 }}
