resources:
  requests:
    cpu: 250m
    memory: 128Mi # want "far below" "raise it to 360Mi"
  limits: {memory: 448Mi}
