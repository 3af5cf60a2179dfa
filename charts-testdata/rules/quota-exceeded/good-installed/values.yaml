replicas: 1
cpu: "1"
