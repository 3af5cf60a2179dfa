brokers: [a, b]
labels: {team: shop}
