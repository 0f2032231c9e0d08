apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 2
  template:
    spec:
      containers:
        - name: web
          resources:
            requests: {memory: 128Mi}
---
apiVersion: shop.example/v1
kind: Widget
metadata:
  name: sprocket
spec:
  finish: gloss
