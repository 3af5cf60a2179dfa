version: 1
environments:
  prod:
    namespace: live
    values: [environments/$name-prod.yaml]
  staging:
    namespace: test
charts:
  - path: charts
suppress:
  - rule: memory-limit-missing
    container: proxy
    reason: a webhook sets the proxy's limit
