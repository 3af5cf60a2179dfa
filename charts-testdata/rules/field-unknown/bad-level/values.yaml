securityContext:
  fsGroup: 2000 # want "belongs in spec.jobTemplate.spec.template.spec.securityContext;"
