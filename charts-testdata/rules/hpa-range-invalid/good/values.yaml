minReplicas: 2
maxReplicas: 10
