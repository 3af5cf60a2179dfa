apiVersion: v2
name: import
description: A parallel Job under a quota.
version: 0.1.0
