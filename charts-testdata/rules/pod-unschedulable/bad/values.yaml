memory: 24Gi # want "the largest node that it may use has 15Gi"
