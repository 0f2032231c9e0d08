apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - name: web
          image: shop/web:1.0
          resources:
            limits: {memory: 256Mi}
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata:
  name: web-leader
spec:
  holderIdentity: web-0
  renewTime: "2024-03-01T10:00:00.123456Z"
