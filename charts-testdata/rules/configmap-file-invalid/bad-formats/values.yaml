# want+3 "not valid TOML"
toml: |
  [mail]
  host = relay
