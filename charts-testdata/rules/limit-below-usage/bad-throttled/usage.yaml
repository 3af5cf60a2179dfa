cores: 0.2
mebibytes: 300
throttledAtCores: 0.25
