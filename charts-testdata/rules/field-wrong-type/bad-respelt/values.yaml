settings:
  DEBUG: yes # want "DEBUG: \"yes\""
  VERSION: 1.20 # want "VERSION: \"1.20\""
