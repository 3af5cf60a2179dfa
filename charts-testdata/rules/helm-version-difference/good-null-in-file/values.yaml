cache:
  size: null
