apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: shop
spec:
  scaleTargetRef:
    name: shop
  minReplicaCount: 5 # want "KEDA"
  maxReplicaCount: 3
  triggers:
    - type: cpu
      metricType: Utilization
      metadata: {value: "70"}
