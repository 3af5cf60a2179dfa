resources:
  requests:
    cpu: "2" # want "far above" "lower it to 230m"
    memory: 360Mi
  limits: {memory: 448Mi}
