env:
  - name: DEBUG
    value: true # want "value: \"true\""
port: 80
