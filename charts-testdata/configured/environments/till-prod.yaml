resources:
  requests:
    memory: 512Mi
