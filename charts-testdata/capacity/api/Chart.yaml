apiVersion: v2
name: api
description: A Deployment with a small request and an autoscaler.
version: 0.1.0
