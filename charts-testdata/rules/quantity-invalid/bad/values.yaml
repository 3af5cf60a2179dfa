resources:
  requests:
    cpu: 100m
  limits:
    memory: 256MB # want "256Mi (mebibytes)" "256M (megabytes)"
