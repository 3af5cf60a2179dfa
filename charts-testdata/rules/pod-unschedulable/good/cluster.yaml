apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Node
    metadata: {name: node-a, labels: {pool: general}}
    status:
      allocatable: {cpu: "4", memory: 15Gi, pods: "110"}
