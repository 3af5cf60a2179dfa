apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  {{- range $name, $content := .Values.files }}
  {{ $name | quote }}: |2
    {{- if kindIs "string" $content }}
    {{- $content | trimSuffix "\n" | nindent 4 }}
    {{- else }}
    {{- toYaml $content | nindent 4 }}
    {{- end }}
  {{- end }}
