apiVersion: v1
kind: Pod
metadata:
  name: shop
spec:
  containers:
    - name: app
      image: app:1
  resources:
    limits:
      memory: 1Gi
      nvidia.com/gpu: 1 # want "whole pod"
