cores: 0.01
mebibytes: 300
