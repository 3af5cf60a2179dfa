resources:
  requests:
    memory: 512Mi # want "memory request 512Mi is above its limit 256Mi"
  limits:
    memory: 256Mi
