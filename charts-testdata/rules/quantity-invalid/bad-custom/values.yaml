resources:
  limits:
    memory: 2GiB # want "write 2Gi"
