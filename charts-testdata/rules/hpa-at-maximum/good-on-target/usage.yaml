replicas: 4
cores: 0.4
mebibytes: 300
