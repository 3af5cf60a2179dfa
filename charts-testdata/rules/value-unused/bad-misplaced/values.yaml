server: {logLevel: info}
global: {}
