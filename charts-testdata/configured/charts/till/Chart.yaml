apiVersion: v2
name: till
description: The chart of the example configuration
version: 1.0.0
