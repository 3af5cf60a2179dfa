ports: {a: 80, b: 443}
