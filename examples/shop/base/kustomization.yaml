resources:
  - widgets.yaml
  - web.yaml
