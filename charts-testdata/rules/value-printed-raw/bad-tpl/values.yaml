flags: "--max={{ .Values.maxBytes }}"
maxBytes: 5000000
