resources:
  limits:
    memory: 768Mi # want "total memory limit 1280Mi"
