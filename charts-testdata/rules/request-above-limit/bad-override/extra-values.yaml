resources:
  limits:
    cpu: 250m # want
