settings:
  maxCPURatio: 2
  cpuFloor: 200m
