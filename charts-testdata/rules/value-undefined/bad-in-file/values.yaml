mail: {}
