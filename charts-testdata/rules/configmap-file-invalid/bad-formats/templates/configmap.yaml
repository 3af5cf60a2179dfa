apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
{{/* want+5 "a comma follows the last item" */}}
{{/* want+9 "not valid YAML" */}}
data:
  zones.json: |
    [
      "a",
    ]
  alerts.yaml: |
    summary: "{{ "{{ $labels.pod }}" }}"
    level: high
    text: note: this
  mail.toml: |
    {{- .Values.toml | nindent 4 }}
