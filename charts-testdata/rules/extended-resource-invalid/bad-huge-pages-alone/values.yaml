resources:
  limits:
    hugepages-2Mi: 4Mi # want "without CPU or memory"
