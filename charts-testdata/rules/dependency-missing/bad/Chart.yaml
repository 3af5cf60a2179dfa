apiVersion: v2
name: shop
version: 1.0.0
dependencies:
  - name: cache # want "helm dependency build"
    version: 1.0.0
