cores: 0.2
mebibytes: 300
