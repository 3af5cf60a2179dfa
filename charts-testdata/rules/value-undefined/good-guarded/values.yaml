proxy:
prefix: ""
