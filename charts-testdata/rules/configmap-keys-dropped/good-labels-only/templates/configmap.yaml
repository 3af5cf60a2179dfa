apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  site.conf: |
    {{- range .Values.zones }}
    {{ . }}
    {{- end }}
    {{- range .Values.upstreams }}
    server {{ .host }};
    {{- end }}
    {{- range .Values.snippets }}
    {{- . | nindent 4 }}
    {{- end }}
