logLevel: debug # want "did you mean server.logLevel?"
