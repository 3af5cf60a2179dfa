resources:
  requests:
    cpu: 1 core
    memroy: 256Mi
