mail:
  host: relay
 port: 25 # want
