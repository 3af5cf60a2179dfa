resources: # want "limits.memory"
  requests:
    memory: 256Mi
