apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  {{- range $name, $settings := .Values.files }}
  {{ $name }}: |
    {{- toYaml $settings | nindent 4 }}
  {{- end }}
  {{- end }} # want "extra {{ end }}" "the range on line 6 already ends on line 9" "{{ $key }}={{ $value }}"
