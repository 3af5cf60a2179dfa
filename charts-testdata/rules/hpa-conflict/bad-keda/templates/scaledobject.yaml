apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: shop
spec:
  minReplicaCount: 1
  scaleTargetRef:
    name: shop # want "both scale"
  triggers:
    - type: cpu
      metricType: Utilization
      metadata: {value: "70"}
