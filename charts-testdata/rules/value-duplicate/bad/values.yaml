server:
  port: 8080
server: # want "the value on line 1 is lost" "not merged"
  host: shop
