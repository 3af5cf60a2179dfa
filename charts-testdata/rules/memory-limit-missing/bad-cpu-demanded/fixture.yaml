settings:
  requireCPULimit: true
