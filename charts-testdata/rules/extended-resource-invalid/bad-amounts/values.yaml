resources:
  requests:
    amd.com/gpu: 1 # want "no limit"
  limits:
    memory: 1Gi
    nvidia.com/gpu: 0.5 # want "whole number"
    hugepages-2Mi: 3Mi # want "pages"
