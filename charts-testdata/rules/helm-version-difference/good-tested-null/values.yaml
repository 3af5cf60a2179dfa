logLevel: info
proxy: null
