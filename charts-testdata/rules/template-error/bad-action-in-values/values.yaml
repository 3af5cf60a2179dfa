name: {{ .Release.Name }}-db # want "not a template"
