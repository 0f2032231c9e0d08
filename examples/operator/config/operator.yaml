apiVersion: v1
kind: Namespace
metadata:
  name: site-operator
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: site-operator
spec:
  replicas: 2
  selector:
    matchLabels: {app: site-operator}
  template:
    metadata:
      labels: {app: site-operator}
    spec:
      serviceAccountName: site-operator
      securityContext: {runAsNonRoot: true, runAsUser: 1000}
      containers:
      - name: operator
        image: site-operator
        ports:
        - {name: endpoints, containerPort: 8080}
        livenessProbe:
          httpGet: {path: /healthz, port: endpoints}
        readinessProbe:
          httpGet: {path: /readyz, port: endpoints}
        resources:
          requests: {cpu: 50m, memory: 128Mi}
