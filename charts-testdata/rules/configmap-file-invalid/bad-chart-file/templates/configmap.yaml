apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  {{- (.Files.Glob "files/*.yaml").AsConfig | nindent 2 }}
  app.toml: |
    {{- tpl (.Files.Get "files/settings.txt") . | nindent 4 }}
