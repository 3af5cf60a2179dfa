resources:
  requests: {cpu: 250m, memory: 360Mi}
  limits:
    memory: 448Mi
    cpu: 250m # want warning "throttled in 60% of periods" "raise it to 380m"
