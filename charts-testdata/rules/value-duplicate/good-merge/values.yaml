base: &base {port: 80}
server:
  <<: *base
  port: 8080
