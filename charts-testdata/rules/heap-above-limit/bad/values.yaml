javaOptions: -Xmx1g # want "leaves no room" "1138Mi"
resources:
  limits:
    memory: 1Gi
