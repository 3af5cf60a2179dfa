ports:
  http: 80
  https: 443 # want note
