{{- $suffix := randAlphaNum 5 | lower }}
{{- $name := printf "migrate-%s" $suffix }}
{{- $fixed := printf "%s-seed" .Release.Name }}
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $name }}
  annotations:
    helm.sh/hook: pre-upgrade
spec: # want "pile up"
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: app
          image: app:1
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $fixed }}
  annotations:
    helm.sh/hook: pre-upgrade
spec: # want note
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: app
          image: app:1
