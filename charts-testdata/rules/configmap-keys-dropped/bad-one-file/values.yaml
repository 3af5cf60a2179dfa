mail: {host: relay, port: 25}
