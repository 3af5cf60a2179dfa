db: {host: pg}
zones: [a, b]
port: 80
heap: 2000000
