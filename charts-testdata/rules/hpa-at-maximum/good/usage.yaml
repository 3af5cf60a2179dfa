replicas: 4
cores: 0.7
mebibytes: 300
