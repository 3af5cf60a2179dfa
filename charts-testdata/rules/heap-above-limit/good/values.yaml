javaOptions: -XX:MaxRAMPercentage=75
resources:
  limits:
    memory: 1Gi
