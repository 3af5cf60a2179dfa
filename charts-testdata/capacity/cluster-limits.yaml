# Made up, and cut down to the fields that matter. One init container's CPU limit lacks its m.
apiVersion: v1
kind: List
items:
- kind: Node
  metadata: {name: big-1}
  status: {allocatable: {cpu: 70800m, memory: 270Gi, pods: "110"}}
- kind: Pod
  metadata: {namespace: billing, name: ledger-58d7c6b9f-x2k4p, ownerReferences: [{kind: ReplicaSet, name: ledger-58d7c6b9f}]}
  spec:
    nodeName: big-1
    initContainers:
    - {name: wait-for-db, resources: {requests: {cpu: 100m, memory: 64Mi}, limits: {cpu: "1200", memory: 64Mi}}}
    containers:
    - {name: ledger, resources: {requests: {cpu: 250m, memory: 1Gi}, limits: {cpu: 500m, memory: 1Gi}}}
  status: {phase: Running}
- kind: Pod
  metadata: {namespace: search, name: query-84c6f9d7b-b7m9q, ownerReferences: [{kind: ReplicaSet, name: query-84c6f9d7b}]}
  spec:
    nodeName: big-1
    containers:
    - {name: query, resources: {requests: {cpu: "8", memory: 32Gi}, limits: {cpu: "24", memory: 32Gi}}}
    - {name: exporter, resources: {requests: {cpu: 100m, memory: 64Mi}, limits: {cpu: 500m, memory: 64Mi}}}
  status: {phase: Running}
- kind: Pod
  metadata: {namespace: search, name: query-84c6f9d7b-r5t8w, ownerReferences: [{kind: ReplicaSet, name: query-84c6f9d7b}]}
  spec:
    nodeName: big-1
    containers:
    - {name: query, resources: {requests: {cpu: "8", memory: 32Gi}, limits: {cpu: "24", memory: 32Gi}}}
    - {name: exporter, resources: {requests: {cpu: 100m, memory: 64Mi}, limits: {cpu: 500m, memory: 64Mi}}}
  status: {phase: Running}
- kind: Pod
  metadata: {namespace: media, name: encoder-79b5c8d6f-d4h6j, ownerReferences: [{kind: ReplicaSet, name: encoder-79b5c8d6f}]}
  spec:
    nodeName: big-1
    containers:
    - {name: encoder, resources: {requests: {cpu: "4", memory: 8Gi}, limits: {cpu: "12", memory: 8Gi}}}
  status: {phase: Running}
- kind: Pod
  metadata: {namespace: kube-system, name: dns-5f8d7b6c4-n8v2z, ownerReferences: [{kind: ReplicaSet, name: dns-5f8d7b6c4}]}
  spec:
    nodeName: big-1
    containers:
    - {name: dns, resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {cpu: 100m, memory: 128Mi}}}
  status: {phase: Running}
- kind: Pod
  metadata: {namespace: billing, name: report-29461200-g9c5l, ownerReferences: [{kind: Job, name: report-29461200}]}
  spec:
    nodeName: big-1
    containers:
    - {name: report, resources: {requests: {cpu: "4", memory: 8Gi}, limits: {cpu: "32", memory: 8Gi}}}
  status: {phase: Succeeded}
