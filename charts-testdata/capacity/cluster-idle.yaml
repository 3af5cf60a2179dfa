# Made up, and cut down to the fields that matter. Its nodes are idle, and full of requests.
apiVersion: v1
kind: List
items:
- kind: Node
  metadata: {name: control-1}
  spec: {taints: [{key: node-role.kubernetes.io/control-plane, effect: NoSchedule}]}
  status: {allocatable: {cpu: 3920m, memory: 15Gi, pods: "110"}}
- kind: Node
  metadata: {name: control-2}
  spec: {taints: [{key: node-role.kubernetes.io/control-plane, effect: NoSchedule}]}
  status: {allocatable: {cpu: 3920m, memory: 15Gi, pods: "110"}}
- kind: Node
  metadata: {name: control-3}
  spec: {taints: [{key: node-role.kubernetes.io/control-plane, effect: NoSchedule}]}
  status: {allocatable: {cpu: 3920m, memory: 15Gi, pods: "110"}}
- kind: Node
  metadata: {name: db-1}
  spec: {taints: [{key: dedicated, value: db, effect: NoSchedule}]}
  status: {allocatable: {cpu: 3920m, memory: 15Gi, pods: "110"}}
- kind: Node
  metadata: {name: db-2}
  spec: {taints: [{key: dedicated, value: db, effect: NoSchedule}]}
  status: {allocatable: {cpu: 3920m, memory: 15Gi, pods: "110"}}
- kind: Node
  metadata: {name: worker-1}
  status: {allocatable: {cpu: 3920m, memory: 15Gi, pods: "110"}}
- kind: Node
  metadata: {name: worker-2}
  status: {allocatable: {cpu: 3920m, memory: 15Gi, pods: "110"}}
- kind: Node
  metadata: {name: worker-3}
  status: {allocatable: {cpu: 3920m, memory: 15Gi, pods: "110"}}
- kind: Node
  metadata: {name: worker-4}
  status: {allocatable: {cpu: 3920m, memory: 15Gi, pods: "110"}}
- kind: Node
  metadata: {name: worker-5}
  status: {allocatable: {cpu: 3920m, memory: 15Gi, pods: "110"}}
- kind: Node
  metadata: {name: worker-6}
  status: {allocatable: {cpu: 3920m, memory: 15Gi, pods: "110"}}
- kind: Node
  metadata: {name: worker-7}
  status: {allocatable: {cpu: 3920m, memory: 15Gi, pods: "110"}}
- kind: Pod
  metadata: {namespace: search, name: indexer-6b7d5f8c4-x2k4p, ownerReferences: [{kind: ReplicaSet, name: indexer-6b7d5f8c4}]}
  spec:
    nodeName: worker-1
    containers:
    - {name: indexer, resources: {requests: {cpu: 3880m, memory: 6Gi}, limits: {cpu: 7525m, memory: 6Gi}}}
  status: {phase: Running}
- kind: Pod
  metadata: {namespace: search, name: query-84c6f9d7b-b7m9q, ownerReferences: [{kind: ReplicaSet, name: query-84c6f9d7b}]}
  spec:
    nodeName: worker-2
    containers:
    - {name: query, resources: {requests: {cpu: "3", memory: 4Gi}, limits: {cpu: "4", memory: 4Gi}}}
  status: {phase: Running}
- kind: Pod
  metadata: {namespace: mail, name: relay-5d9b8c7f6-g9c5l, ownerReferences: [{kind: ReplicaSet, name: relay-5d9b8c7f6}]}
  spec:
    nodeName: worker-2
    containers:
    - {name: relay, resources: {requests: {cpu: 700m, memory: 1Gi}, limits: {cpu: "1", memory: 1Gi}}}
  status: {phase: Running}
- kind: Pod
  metadata: {namespace: search, name: query-84c6f9d7b-r5t8w, ownerReferences: [{kind: ReplicaSet, name: query-84c6f9d7b}]}
  spec:
    nodeName: worker-3
    containers:
    - {name: query, resources: {requests: {cpu: "3", memory: 4Gi}, limits: {cpu: "4", memory: 4Gi}}}
  status: {phase: Running}
- kind: Pod
  metadata: {namespace: mail, name: relay-5d9b8c7f6-n8v2z, ownerReferences: [{kind: ReplicaSet, name: relay-5d9b8c7f6}]}
  spec:
    nodeName: worker-3
    containers:
    - {name: relay, resources: {requests: {cpu: 700m, memory: 1Gi}, limits: {cpu: "1", memory: 1Gi}}}
  status: {phase: Running}
- kind: Pod
  metadata: {namespace: search, name: query-84c6f9d7b-d4h6j, ownerReferences: [{kind: ReplicaSet, name: query-84c6f9d7b}]}
  spec:
    nodeName: worker-4
    containers:
    - {name: query, resources: {requests: {cpu: "3", memory: 4Gi}, limits: {cpu: "4", memory: 4Gi}}}
  status: {phase: Running}
- kind: Pod
  metadata: {namespace: mail, name: relay-5d9b8c7f6-d4h6j, ownerReferences: [{kind: ReplicaSet, name: relay-5d9b8c7f6}]}
  spec:
    nodeName: worker-4
    containers:
    - {name: relay, resources: {requests: {cpu: 700m, memory: 1Gi}, limits: {cpu: "1", memory: 1Gi}}}
  status: {phase: Running}
- kind: Pod
  metadata: {namespace: search, name: query-84c6f9d7b-n8v2z, ownerReferences: [{kind: ReplicaSet, name: query-84c6f9d7b}]}
  spec:
    nodeName: worker-5
    containers:
    - {name: query, resources: {requests: {cpu: "3", memory: 4Gi}, limits: {cpu: "4", memory: 4Gi}}}
  status: {phase: Running}
- kind: Pod
  metadata: {namespace: mail, name: relay-5d9b8c7f6-r5t8w, ownerReferences: [{kind: ReplicaSet, name: relay-5d9b8c7f6}]}
  spec:
    nodeName: worker-5
    containers:
    - {name: relay, resources: {requests: {cpu: 620m, memory: 1Gi}, limits: {cpu: "1", memory: 1Gi}}}
  status: {phase: Running}
- kind: Pod
  metadata: {namespace: search, name: query-84c6f9d7b-g9c5l, ownerReferences: [{kind: ReplicaSet, name: query-84c6f9d7b}]}
  spec:
    nodeName: worker-6
    containers:
    - {name: query, resources: {requests: {cpu: "3", memory: 4Gi}, limits: {cpu: "4", memory: 4Gi}}}
  status: {phase: Running}
- kind: Pod
  metadata: {namespace: mail, name: relay-5d9b8c7f6-b7m9q, ownerReferences: [{kind: ReplicaSet, name: relay-5d9b8c7f6}]}
  spec:
    nodeName: worker-6
    containers:
    - {name: relay, resources: {requests: {cpu: 620m, memory: 1Gi}, limits: {cpu: "1", memory: 1Gi}}}
  status: {phase: Running}
- kind: Pod
  metadata: {namespace: search, name: query-84c6f9d7b-w6f7s, ownerReferences: [{kind: ReplicaSet, name: query-84c6f9d7b}]}
  spec:
    nodeName: worker-7
    containers:
    - {name: query, resources: {requests: {cpu: "3", memory: 4Gi}, limits: {cpu: "4", memory: 4Gi}}}
  status: {phase: Running}
- kind: Pod
  metadata: {namespace: mail, name: relay-5d9b8c7f6-x2k4p, ownerReferences: [{kind: ReplicaSet, name: relay-5d9b8c7f6}]}
  spec:
    nodeName: worker-7
    containers:
    - {name: relay, resources: {requests: {cpu: 620m, memory: 1Gi}, limits: {cpu: "1", memory: 1Gi}}}
  status: {phase: Running}
- {kind: NodeMetrics, metadata: {name: worker-1}, usage: {cpu: 780m, memory: 3Gi}}
- {kind: NodeMetrics, metadata: {name: worker-2}, usage: {cpu: 400m, memory: 3Gi}}
- {kind: NodeMetrics, metadata: {name: worker-3}, usage: {cpu: 470m, memory: 3Gi}}
- {kind: NodeMetrics, metadata: {name: worker-4}, usage: {cpu: 550m, memory: 3Gi}}
- {kind: NodeMetrics, metadata: {name: worker-5}, usage: {cpu: 430m, memory: 3Gi}}
- {kind: NodeMetrics, metadata: {name: worker-6}, usage: {cpu: 620m, memory: 3Gi}}
- {kind: NodeMetrics, metadata: {name: worker-7}, usage: {cpu: 510m, memory: 3Gi}}
