maxReplicas: 4 # want "maximum of 4 replicas under load" "raise the maximum"
resources:
  requests: {cpu: 500m, memory: 360Mi}
  limits: {memory: 448Mi}
