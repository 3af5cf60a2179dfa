resources:
  requests:
    memory: 256Mi
  limits:
    memory: 512m # want "you probably meant 512Mi"
