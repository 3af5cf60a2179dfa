apiVersion: v2
name: sync
description: A frequent CronJob that keeps its finished pods.
version: 0.1.0
