resources:
  limits:
    nvidia.com/gpu: 2
