options:
  kubeVersion: 1.34.0
