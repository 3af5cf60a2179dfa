query: rate > 1e+06
sample: "map[a:b] <nil>"
user: 1000650000
