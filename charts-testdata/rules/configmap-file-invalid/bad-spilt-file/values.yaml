mail: {host: relay}
