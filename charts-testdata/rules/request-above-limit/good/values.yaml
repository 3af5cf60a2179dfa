resources:
  requests:
    memory: 512Mi
  limits:
    memory: 512Mi
