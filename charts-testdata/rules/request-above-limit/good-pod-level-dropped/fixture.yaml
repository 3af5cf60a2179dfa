options:
  kubeVersion: 1.33.0
