# want+2 "toYaml $settings | nindent 4"
files:
  shop.conf:
    cart.size: 20
    cart.currency: EUR
  mail.conf:
    smtp.host: relay
