apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Node
    metadata: {name: node-a, labels: {pool: general}}
    status:
      allocatable: {cpu: "4", memory: 15Gi, pods: "110"}
  - apiVersion: v1
    kind: Pod
    metadata:
      name: search-6b7d5f8c4-m9q2z
      namespace: search
      ownerReferences: [{kind: ReplicaSet, name: search-6b7d5f8c4}]
    spec:
      nodeName: node-a
      containers: [{name: app, resources: {requests: {cpu: 1500m}}}]
    status: {phase: Running}
