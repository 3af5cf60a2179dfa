names: [web, worker]
