mail:
  host: relay
  proxy: null # want "Helm 4 leaves the key out"
