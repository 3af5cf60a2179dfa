replicas: 6 # want "needs 3 of requests.cpu, but quota team allows 2"
cpu: 500m
