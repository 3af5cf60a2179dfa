zones: [a, b]
upstreams:
  first: {host: a}
snippets:
  gzip: |
    gzip on;
