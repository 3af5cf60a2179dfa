apiVersion: v2
name: checkout
description: A Deployment with fixed replicas.
version: 0.1.0
