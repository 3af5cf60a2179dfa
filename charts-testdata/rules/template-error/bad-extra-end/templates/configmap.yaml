apiVersion: v1
kind: ConfigMap
metadata:
  name: settings {{- /* want+6 "extra {{ end }}" "the range on line 6 already ends on line 9" "{{ $key }}={{ $value }}" */}}
data:
  {{- range $name, $settings := .Values.files }}
  {{ $name }}: |
    {{- toYaml $settings | nindent 4 }}
  {{- end }}
  {{- end }}
