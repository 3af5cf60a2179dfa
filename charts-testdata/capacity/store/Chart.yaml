apiVersion: v2
name: store
description: A web tier with an autoscaler, an agent on each node, and a migration hook.
version: 0.1.0
