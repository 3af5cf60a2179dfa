apiVersion: v2 # want "which --set sets"
name: shop
version: 1.0.0
