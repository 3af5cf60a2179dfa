url: "db://{{ .Values.db.host }}"
