files:
  shop.conf:
    cart.size: 20
    cart.currency: EUR
  mail.conf:
    smtp.host: relay
