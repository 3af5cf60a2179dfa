server: {logLevel: info}
