resources:
  requests: {cpu: 250m, memory: 360Mi}
  limits:
    memory: 448Mi # want warning "OOM-killed once" "raise it to 560Mi"
