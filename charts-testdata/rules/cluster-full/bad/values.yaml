replicas: 5 # want "goes Pending at replica 3 of 5" "requests 500m CPU or less"
cpu: "1"
