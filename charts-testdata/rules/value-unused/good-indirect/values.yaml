x-common: &common {region: west}
mail:
  <<: *common
greeting: "Hello {{ .Values.customer }}"
customer: Ada
motd: open
debug: false
debugPort: 5005
mail-relay: {host: relay}
