replicas: 2
cpu: 2500m # want "at rest"
