javaOptions: -XX:MaxRAMPercentage=100 # want
resources:
  limits:
    memory: 1Gi
