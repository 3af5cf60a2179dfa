sessions:
  enabled: false
  size: 2
tags:
  storage: true
global:
  region: west
