{{/* want+1 */}}
{{- define "shop.db" }}db={{ .Values.db }}{{ end }}
