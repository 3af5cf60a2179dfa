loglevel: debug # want "did you mean logLevel?"
