port: "8080"
