server:
  po​rt: 8080 # want "zero-width space (U+200B) in a key"
