cpu: {request: 100m}
memory: {request: 64}
