apiVersion: batch/v1
kind: Job
metadata:
  name: import
spec:
  ttlSecondsAfterFinished: 300
  parallelism: 2
  completions: 40 # want "cannot finish"
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: work
          image: example.com/work:1
          resources:
            requests: {cpu: 200m, memory: 64Mi}
            limits: {cpu: 400m, memory: 64Mi}
