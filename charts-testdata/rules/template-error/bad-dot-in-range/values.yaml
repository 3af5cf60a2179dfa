zones: [a]
region: west
