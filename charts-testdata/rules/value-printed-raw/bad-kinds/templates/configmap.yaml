apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  db: {{ .Values.db | quote }} # want "is a map" "toJson"
  zones: "{{ .Values.zones }}" # want "is a list"
  address: {{ printf "shop:%d" .Values.port | quote }} # want "%!d("
  proxy: {{ printf "%v" .Values.proxy | quote }} # want "an unset value"
  flags: {{ printf "-Xmx%v" .Values.heap }} # want "heap is printed as 2e+06"
