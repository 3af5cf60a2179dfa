resources: {} # want "ScaledObject"
