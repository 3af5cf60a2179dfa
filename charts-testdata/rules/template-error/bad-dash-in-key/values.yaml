mail-relay: {host: relay}
