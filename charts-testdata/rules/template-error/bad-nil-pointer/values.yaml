database: {host: pg}
