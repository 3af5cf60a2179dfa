apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  TEXT: {{ $labels.pod }} is down # want "{{ `{{ $labels }}` }}"
