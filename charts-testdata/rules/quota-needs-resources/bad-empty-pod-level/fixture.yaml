options:
  kubeVersion: 1.37.0
