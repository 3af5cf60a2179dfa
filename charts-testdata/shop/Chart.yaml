apiVersion: v2
name: shop
description: A small web shop, sized by guesswork. The example of chartfit's manual.
version: 1.0.0
appVersion: "2.4.1"
