apiVersion: batch/v1
kind: Job
metadata:
  name: import
spec:
  ttlSecondsAfterFinished: 300
  parallelism: 12 # want warning "runs only 5 of its 12 pods at once"
  completions: 12
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: work
          image: example.com/work:1
          resources:
            requests: {cpu: 200m, memory: 64Mi}
            limits: {cpu: 400m, memory: 64Mi}
