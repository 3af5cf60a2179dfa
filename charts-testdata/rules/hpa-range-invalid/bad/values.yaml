minReplicas: 12 # want "above maxReplicas 10"
maxReplicas: 10
