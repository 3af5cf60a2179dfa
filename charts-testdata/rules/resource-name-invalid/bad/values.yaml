resources:
  limits:
    memory: 256Mi
    ephemeral_storage: 1Gi # want "write ephemeral-storage"
