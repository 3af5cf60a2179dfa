apiVersion: batch/v1
kind: Job
metadata:
  name: {{ .Release.Name }}
spec:
  completions: 66
  parallelism: {{ .Values.parallelism }}
  ttlSecondsAfterFinished: 300
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: work
          image: example.com/import:1.0.0
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
