# Made up, and cut down to the fields that matter. The store release runs here, with an injected sidecar.
apiVersion: v1
kind: List
items:
- kind: Node
  metadata: {name: node-1}
  status: {allocatable: {cpu: 3920m, memory: 15Gi, pods: "110"}}
- kind: Node
  metadata: {name: node-2}
  status: {allocatable: {cpu: 3920m, memory: 15Gi, pods: "110"}}
- kind: Node
  metadata: {name: node-3}
  status: {allocatable: {cpu: 3920m, memory: 15Gi, pods: "110"}}
- kind: ResourceQuota
  metadata: {namespace: default, name: team}
  spec:
    hard: {requests.cpu: "4", requests.memory: 8Gi, pods: "20"}
  status:
    used: {requests.cpu: 1550m, requests.memory: 2944Mi, pods: "4"}
- kind: Pod
  metadata: {namespace: default, name: store-web-7c9f6d5b8-x2k4p, ownerReferences: [{kind: ReplicaSet, name: store-web-7c9f6d5b8}]}
  spec:
    nodeName: node-1
    containers:
    - {name: app, resources: {requests: {cpu: 250m, memory: 512Mi}, limits: {cpu: "1", memory: 512Mi}}}
    - {name: mesh-proxy, resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {cpu: 500m, memory: 128Mi}}}
  status: {phase: Running}
- kind: Pod
  metadata: {namespace: default, name: store-web-7c9f6d5b8-b7m9q, ownerReferences: [{kind: ReplicaSet, name: store-web-7c9f6d5b8}]}
  spec:
    nodeName: node-2
    containers:
    - {name: app, resources: {requests: {cpu: 250m, memory: 512Mi}, limits: {cpu: "1", memory: 512Mi}}}
    - {name: mesh-proxy, resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {cpu: 500m, memory: 128Mi}}}
  status: {phase: Running}
- kind: Pod
  metadata: {namespace: default, name: store-web-7c9f6d5b8-r5t8w, ownerReferences: [{kind: ReplicaSet, name: store-web-7c9f6d5b8}]}
  spec:
    nodeName: node-3
    containers:
    - {name: app, resources: {requests: {cpu: 250m, memory: 512Mi}, limits: {cpu: "1", memory: 512Mi}}}
    - {name: mesh-proxy, resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {cpu: 500m, memory: 128Mi}}}
  status: {phase: Running}
- kind: Pod
  metadata: {namespace: default, name: cache-0, ownerReferences: [{kind: StatefulSet, name: cache}]}
  spec:
    nodeName: node-1
    containers:
    - {name: cache, resources: {requests: {cpu: 500m, memory: 1Gi}, limits: {memory: 1Gi}}}
  status: {phase: Running}
- kind: Pod
  metadata: {namespace: kube-system, name: dns-5f8d7b6c4-d4h6j, ownerReferences: [{kind: ReplicaSet, name: dns-5f8d7b6c4}]}
  spec:
    nodeName: node-2
    containers:
    - {name: dns, resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {memory: 128Mi}}}
  status: {phase: Running}
