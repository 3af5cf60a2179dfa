options:
  kubeVersion: 1.36.0
