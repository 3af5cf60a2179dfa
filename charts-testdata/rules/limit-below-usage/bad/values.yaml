resources:
  requests: {cpu: 250m, memory: 256Mi}
  limits:
    memory: 256Mi # want "below the peak of 300Mi" "raise it to"
