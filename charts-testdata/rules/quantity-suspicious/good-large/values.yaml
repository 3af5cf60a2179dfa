resources:
  requests:
    cpu: 128
    memory: 1Ti
  limits:
    memory: 1099511627776
