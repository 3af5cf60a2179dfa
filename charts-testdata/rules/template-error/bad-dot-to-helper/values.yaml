hosts: [a]
