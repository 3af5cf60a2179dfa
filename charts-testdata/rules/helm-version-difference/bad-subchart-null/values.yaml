cache:
  size: null # want "Helm 4 keeps it"
