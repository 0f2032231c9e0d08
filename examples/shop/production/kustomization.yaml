namespace: shop
namePrefix: prod-
labels:
  - pairs: {environment: production}
resources:
  - namespace.yaml
  - ../base
patches:
  - path: tuning.yaml
