size: 10GB # want "storage request"
