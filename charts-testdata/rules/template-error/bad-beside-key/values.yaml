ports: []
