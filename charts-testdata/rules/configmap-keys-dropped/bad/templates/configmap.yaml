apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
{{/* want+4 "drops their keys" "toYaml $settings | nindent 4" "{{ $key }}={{ $value }}" */}}
data:
  {{- range $name, $settings := .Values.files }}
  {{ $name }}: |
    {{- range $settings }}
    {{ toYaml . }}
    {{- end }}
  {{- end }}
