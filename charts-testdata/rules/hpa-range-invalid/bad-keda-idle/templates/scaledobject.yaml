apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: shop
spec:
  scaleTargetRef:
    name: shop
  idleReplicaCount: 2 # want
  minReplicaCount: 2
  triggers:
    - type: cpu
      metricType: Utilization
      metadata: {value: "70"}
