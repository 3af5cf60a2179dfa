resources:
  requests:
    cpu: 2 cores # want "write 2"
    memory: 2 Gi # want "write 2Gi"
    ephemeral-storage: "" # want "empty"
  limits:
    cpu: -1 # want "negative"
    memory: lots # want
