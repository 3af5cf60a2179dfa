resources:
  requests:
    nvidia.com/gpu: 1 # want "differs"
  limits:
    nvidia.com/gpu: 2
