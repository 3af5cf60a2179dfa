env:
  MODE: fast
  MAX_BYTES: 5000000
