server:
  port: 8080 # want "no-break space (U+00A0) in the indentation, and 1 more"
