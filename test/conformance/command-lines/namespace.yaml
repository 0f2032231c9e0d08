# What each command line finds in its namespace.
{ apiVersion: v1, kind: ServiceAccount, metadata: { name: default } }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: web, labels: { app: web }, annotations: { deployment.kubernetes.io/revision: '3' } }
spec:
  replicas: 2
  selector: { matchLabels: { app: web } }
  template:
    metadata: { labels: { app: web } }
    spec:
      initContainers: [{ name: setup, image: 'tools:1' }]
      containers:
        - { name: app, image: 'shop:1', args: [serve], env: [{ name: A, value: a }, { name: B, value: b }] }
        - { name: proxy, image: 'proxy:1', ports: [{ containerPort: 8080 }] }
status:
  { observedGeneration: 1, replicas: 2, updatedReplicas: 2, readyReplicas: 2, availableReplicas: 2,
    conditions: [{ type: Available, status: 'True' }] }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: worker, labels: { app: worker } }
spec:
  replicas: 3
  selector: { matchLabels: { app: worker } }
  template: { metadata: { labels: { app: worker } }, spec: { containers: [{ name: app, image: 'jobs:1' }] } }
status: { observedGeneration: 1, replicas: 3, updatedReplicas: 1, conditions: [{ type: Available, status: 'False' }] }
---
apiVersion: apps/v1
kind: StatefulSet
metadata: { name: db, labels: { app: db } }
spec:
  selector: { matchLabels: { app: db } }
  template: { metadata: { labels: { app: db } }, spec: { containers: [{ name: db, image: 'db:1' }] } }
status: { observedGeneration: 1, replicas: 1, readyReplicas: 1, updatedReplicas: 1 }
---
apiVersion: apps/v1
kind: DaemonSet
metadata: { name: agent }
spec:
  selector: { matchLabels: { app: agent } }
  template: { metadata: { labels: { app: agent } }, spec: { containers: [{ name: agent, image: 'agent:1' }] } }
status: { observedGeneration: 1, desiredNumberScheduled: 2, updatedNumberScheduled: 2, numberAvailable: 2 }
---
apiVersion: batch/v1
kind: CronJob
metadata: { name: nightly }
spec:
  schedule: 0 3 * * *
  jobTemplate: { spec: { template: { spec: { restartPolicy: Never, containers: [{ name: app, image: 'jobs:1' }] } } } }
---
apiVersion: v1
kind: Pod
metadata: { name: web-10, labels: { app: web, app.kubernetes.io/part-of: shop } }
spec:
  automountServiceAccountToken: false
  nodeName: worker
  containers: [{ name: app, image: 'shop:1', resources: { requests: { memory: 40Mi } } }, { name: proxy, image: 'proxy:1' }]
status: { phase: Running, podIP: 192.0.2.10, conditions: [{ type: Ready, status: 'True' }] }
---
apiVersion: v1
kind: Pod
metadata: { name: web-9, labels: { app: web } }
spec:
  automountServiceAccountToken: false
  containers: [{ name: app, image: 'shop:1', resources: { requests: { memory: 1Gi } } }]
status: { phase: Running, conditions: [{ type: Ready, status: 'True' }] }
---
apiVersion: v1
kind: Pod
metadata: { name: worker-1, labels: { app: worker } }
spec:
  automountServiceAccountToken: false
  containers: [{ name: app, image: 'jobs:1', resources: { requests: { memory: 100Mi } } }]
status: { phase: Pending, conditions: [{ type: Ready, status: 'False' }] }
---
apiVersion: v1
kind: Service
metadata: { name: web, labels: { app: web } }
spec: { clusterIP: None, selector: { app: web }, ports: [{ name: http, port: 80 }] }
---
apiVersion: v1
kind: ConfigMap
metadata: { name: settings, labels: { app: web }, annotations: { note: <déjà vu> } }
data: { mode: fast, app.conf: "a = 1\nb = 2\n" }
---
apiVersion: v1
kind: Secret
metadata: { name: login }
stringData: { password: swordfish, ca.crt: none }
---
apiVersion: shop.example/v1
kind: Gadget
metadata: { name: big, labels: { app: web }, finalizers: [shop.example/keep] }
spec: { size: 10, price: 1234567.5, note: "日本製\nsecond line", sold: true, parts: [a, b, c, d], spare: null }
status: { size: 10, phase: Done, conditions: [{ type: Ready, status: 'True', observedGeneration: 1 }] }
---
apiVersion: shop.example/v1
kind: Gadget
metadata: { name: small }
spec: { size: 9, price: 0.5 }
status: { size: 9, conditions: [{ type: Ready, status: 'True', observedGeneration: 0 }] }
---
{ apiVersion: shop.example.org/v2, kind: Gadget, metadata: { name: other } }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: ci }
rules:
  - { apiGroups: ['', apps], resources: [pods, pods/log, deployments/scale], verbs: [get, list] }
  - { apiGroups: [''], resources: [pods], verbs: [watch, get] }
  - { apiGroups: [''], resources: [secrets], resourceNames: [login, other], verbs: [get] }
  - { apiGroups: [shop.example], resources: ['*'], verbs: ['*'] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: ci }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: ci }
subjects: [{ apiGroup: rbac.authorization.k8s.io, kind: User, name: ci }]
