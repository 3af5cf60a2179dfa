server:
  port: 8080
  host: shop
