replicas: 1
cpu: "1" # want "has 500m left of 2"
