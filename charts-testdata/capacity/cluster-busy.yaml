# Made up, and cut down to the fields that matter. Its nodes are busy, and have room for requests.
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
- kind: Node
  metadata: {name: node-4}
  status: {allocatable: {cpu: 3920m, memory: 15Gi, pods: "110"}}
- kind: Pod
  metadata: {namespace: media, name: encoder-79b5c8d6f-x2k4p, ownerReferences: [{kind: ReplicaSet, name: encoder-79b5c8d6f}]}
  spec:
    nodeName: node-1
    containers:
    - {name: encoder, resources: {requests: {cpu: 200m, memory: 2Gi}, limits: {memory: 2Gi}}}
  status: {phase: Running}
- kind: Pod
  metadata: {namespace: media, name: encoder-79b5c8d6f-b7m9q, ownerReferences: [{kind: ReplicaSet, name: encoder-79b5c8d6f}]}
  spec:
    nodeName: node-2
    containers:
    - {name: encoder, resources: {requests: {cpu: 200m, memory: 2Gi}, limits: {memory: 2Gi}}}
  status: {phase: Running}
- kind: Pod
  metadata: {namespace: media, name: encoder-79b5c8d6f-r5t8w, ownerReferences: [{kind: ReplicaSet, name: encoder-79b5c8d6f}]}
  spec:
    nodeName: node-3
    containers:
    - {name: encoder, resources: {requests: {cpu: 200m, memory: 2Gi}, limits: {memory: 2Gi}}}
  status: {phase: Running}
- kind: Pod
  metadata: {namespace: kube-system, name: dns-5f8d7b6c4-d4h6j, ownerReferences: [{kind: ReplicaSet, name: dns-5f8d7b6c4}]}
  spec:
    nodeName: node-4
    containers:
    - {name: dns, resources: {requests: {cpu: 200m, memory: 128Mi}, limits: {memory: 128Mi}}}
  status: {phase: Running}
- {kind: Pod, metadata: &api {namespace: default, name: api-6f7c8d9b5-b2b9b, ownerReferences: [{kind: ReplicaSet, name: api-6f7c8d9b5}]}, spec: &on1 {nodeName: node-1, containers: [{name: app, resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {memory: 128Mi}}}]}}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-c2k9f}, spec: &on2 {nodeName: node-2, containers: [{name: app, resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {memory: 128Mi}}}]}}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-d2s9j}, spec: &on3 {nodeName: node-3, containers: [{name: app, resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {memory: 128Mi}}}]}}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-f2c9m}, spec: &on4 {nodeName: node-4, containers: [{name: app, resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {memory: 128Mi}}}]}}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-g2l9q}, spec: *on1}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-h2t9t}, spec: *on2}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-j2d9x}, spec: *on3}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-k2m9c}, spec: *on4}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-l2v9g}, spec: *on1}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-m2f9k}, spec: *on2}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-n2n9n}, spec: *on3}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-p2w9r}, spec: *on4}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-q2g9v}, spec: *on1}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-r2p9z}, spec: *on2}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-s2x9d}, spec: *on3}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-t2h9h}, spec: *on4}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-v2q9l}, spec: *on1}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-w2z9p}, spec: *on2}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-x2j9s}, spec: *on3}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-z2r9w}, spec: *on4}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-b4b9b}, spec: *on1}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-c4k9f}, spec: *on2}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-d4s9j}, spec: *on3}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-f4c9m}, spec: *on4}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-g4l9q}, spec: *on1}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-h4t9t}, spec: *on2}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-j4d9x}, spec: *on3}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-k4m9c}, spec: *on4}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-l4v9g}, spec: *on1}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-m4f9k}, spec: *on2}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-n4n9n}, spec: *on3}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-p4w9r}, spec: *on4}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-q4g9v}, spec: *on1}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-r4p9z}, spec: *on2}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-s4x9d}, spec: *on3}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-t4h9h}, spec: *on4}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-v4q9l}, spec: *on1}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-w4z9p}, spec: *on2}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-x4j9s}, spec: *on3}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-z4r9w}, spec: *on4}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-b5b9b}, spec: *on1}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-c5k9f}, spec: *on2}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-d5s9j}, spec: *on3}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-f5c9m}, spec: *on4}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-g5l9q}, spec: *on1}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-h5t9t}, spec: *on2}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-j5d9x}, spec: *on3}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-k5m9c}, spec: *on4}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-l5v9g}, spec: *on1}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-m5f9k}, spec: *on2}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-n5n9n}, spec: *on3}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-p5w9r}, spec: *on4}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-q5g9v}, spec: *on1}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-r5p9z}, spec: *on2}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-s5x9d}, spec: *on3}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-t5h9h}, spec: *on4}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-v5q9l}, spec: *on1}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-w5z9p}, spec: *on2}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-x5j9s}, spec: *on3}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-z5r9w}, spec: *on4}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-b6b9b}, spec: *on1}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-c6k9f}, spec: *on2}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-d6s9j}, spec: *on3}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-f6c9m}, spec: *on4}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-g6l9q}, spec: *on1}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-h6t9t}, spec: *on2}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-j6d9x}, spec: *on3}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-k6m9c}, spec: *on4}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-l6v9g}, spec: *on1}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-m6f9k}, spec: *on2}
- {kind: Pod, metadata: {<<: *api, name: api-6f7c8d9b5-n6n9n}, spec: *on3}
- kind: HorizontalPodAutoscaler
  metadata: {namespace: default, name: api}
  status:
    currentReplicas: 71
    currentMetrics:
    - {type: Resource, resource: {name: cpu, current: {averageUtilization: 68, averageValue: 68m}}}
- {kind: NodeMetrics, metadata: {name: node-1}, usage: {cpu: 3724m, memory: 5Gi}}
- {kind: NodeMetrics, metadata: {name: node-2}, usage: {cpu: 3720m, memory: 5Gi}}
- {kind: NodeMetrics, metadata: {name: node-3}, usage: {cpu: 2900m, memory: 5Gi}}
- {kind: NodeMetrics, metadata: {name: node-4}, usage: {cpu: 1400m, memory: 5Gi}}
