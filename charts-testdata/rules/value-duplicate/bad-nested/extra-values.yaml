env:
  - name: A
    value: a
    name: B # want "env[0].name is set twice"
