resources: {} # want "no CPU or memory request"
