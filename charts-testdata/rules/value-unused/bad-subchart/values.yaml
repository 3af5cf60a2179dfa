sessions:
  enabled: false
  capacity: 2 # want
global:
  regoin: west # want "did you mean global.region?"
  team: shop # want note
