cpu: 500m
