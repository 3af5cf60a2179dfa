replicas: 5
cpu: 250m
