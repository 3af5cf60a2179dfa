workers: many # want "integer"
