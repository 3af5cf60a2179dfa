resources:
  limits:
    cpu: 1000 # want "1000 cores" "1000m"
    memory: 512m # want "0.512 bytes" "512Mi"
