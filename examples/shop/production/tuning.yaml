apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 2
---
apiVersion: shop.example/v1
kind: Widget
metadata:
  name: sprocket
spec:
  finish: gloss
