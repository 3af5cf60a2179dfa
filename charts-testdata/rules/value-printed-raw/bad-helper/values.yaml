db: {host: pg}
