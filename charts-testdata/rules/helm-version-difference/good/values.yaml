---
logLevel: debug
