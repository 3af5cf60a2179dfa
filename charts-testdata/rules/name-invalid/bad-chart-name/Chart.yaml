apiVersion: v2
name: Web_Shop
version: 1.0.0
