wokrers: 8 # want "did you mean workers?"
