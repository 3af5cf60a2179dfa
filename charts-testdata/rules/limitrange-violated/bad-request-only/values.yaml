resources:
  requests:
    memory: 2Gi # want
