db: {}
