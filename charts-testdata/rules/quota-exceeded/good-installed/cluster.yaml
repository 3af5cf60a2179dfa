apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: ResourceQuota
    metadata: {name: team, namespace: default}
    spec:
      hard: {requests.cpu: "2"}
    status:
      used: {requests.cpu: 1500m}
  - apiVersion: v1
    kind: Pod
    metadata:
      name: web-5d8f7c9b6-x2x4k
      namespace: default
      ownerReferences: [{kind: ReplicaSet, name: web-5d8f7c9b6}]
    spec:
      nodeName: node-a
      containers: [{name: app, resources: {requests: {cpu: 1500m}}}]
    status: {phase: Running}
