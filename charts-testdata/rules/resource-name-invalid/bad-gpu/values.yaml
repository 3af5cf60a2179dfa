resources:
  requests:
    CPU: 1 # want "write cpu"
  limits:
    gpu: 1 # want "nvidia.com/gpu"
