resources: {} # want "no CPU request"
