logLevel: debug # want "did you mean server.logLevel?"

server.logLevel: debug # want "write logLevel below `server:`"
