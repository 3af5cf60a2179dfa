resources:
  limits:
    memory: 256Mi
    ephemeral-storage: 1Gi
    nvidia.com/gpu: 1
    hugepages-2Mi: 4Mi
