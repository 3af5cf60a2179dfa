memory: 12Gi
