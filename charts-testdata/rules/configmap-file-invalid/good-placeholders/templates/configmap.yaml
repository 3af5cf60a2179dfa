apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  shell.json: |
    {"port": ${PORT}}
  comments.json: |
    // read by a lenient parser
    {"port": 80}
  jinja.yaml: |
    {% if debug %}
    level: debug
    {% endif %}
  empty.json: ""
