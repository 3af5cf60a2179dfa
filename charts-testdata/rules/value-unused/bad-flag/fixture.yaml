options:
  set: [logLvl=debug]
