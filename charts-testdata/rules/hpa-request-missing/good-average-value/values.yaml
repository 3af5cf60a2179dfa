resources: {}
