replicas: 2 # want warning "during a rollout" "stalls"
cpu: "1"
