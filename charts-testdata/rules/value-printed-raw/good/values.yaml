maxBytes: 5000000
