version: 1
defaults:
  kubeVersion: 1.30
  values: [common.yaml]
environments:
  prod:
    namespace: live
    cluster: [cluster.yaml]
    history: {prometheus: "https://prometheus.example", window: 14d, selector: cluster="prod"}
  staging:
charts:
  - path: charts
  - path: charts/shop
    release: магазин
    set: ["a=1,b=2"]
    apiVersions: [keda.sh/v1alpha1]
    environments:
      prod:
        values: [$chart/prod values.yaml]
        history: {recording: history/$name.chartfit}
  - path: oci://registry.example/cache
    version: 1.2.3
rules:
  suppression-stale: error
  suppression-invalid: "off"
settings: {requireCPULimit: true, maxCPURatio: 8, memoryFloor: 256Mi, maxPods: 1500}
suppress:
  - rule: suppression-stale
    reason: kept for the next release
    expires: 2030-01-31
    chart: charts/*
    environment: prod
    subchart: cache
    object: Deployment/shop
    container: app
baseline: baseline.json
sizing:
  profile: safe
  overrides: [{container: proxy, keep: true}]
prices: {core: 25, gib: 3.5, currency: EUR}
budget: {cpu: 2, memory: 10%}
kinds:
  - {group: example.com, kind: Cache, resources: {cache: spec.resources}, replicas: spec.size}
