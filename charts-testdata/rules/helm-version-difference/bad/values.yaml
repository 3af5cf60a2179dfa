logLevel: info
---
logLevel: debug # want "only the first YAML document"
