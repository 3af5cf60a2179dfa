memory: 512Mi # want "the template adds Mi"
