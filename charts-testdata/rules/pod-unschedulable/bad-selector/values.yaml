memory: 1Gi
