memory: 256
