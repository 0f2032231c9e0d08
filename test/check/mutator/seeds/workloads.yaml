apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers: [{name: app, image: 'app:1'}]
---
apiVersion: v1
kind: Pod
metadata: {name: web, labels: {app: web}}
spec:
  initContainers:
    - {name: set-up, image: 'tools:2', command: [sh, -c, 'true']}
    - {name: proxy, image: 'proxy:3', restartPolicy: Always, startupProbe: {tcpSocket: {port: 9000}}}
  containers:
    - name: app
      image: app:1
      ports: [{name: http, containerPort: 8080}, {name: dns, containerPort: 53, hostPort: 5353, protocol: UDP}]
      env:
        - {name: MODE, value: fast}
        - {name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
        - {name: LIMIT, valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: 1Mi}}}
      resources: {requests: {cpu: 100m, memory: 64Mi}, limits: {cpu: '1', memory: 1Gi}}
      volumeMounts: [{name: data, mountPath: /data}, {name: settings, mountPath: /etc/app, readOnly: true}]
      volumeDevices: [{name: disk, devicePath: /dev/disk}]
      readinessProbe: {httpGet: {path: /ready, port: http}, periodSeconds: 5}
      livenessProbe: {grpc: {port: 9090}}
      lifecycle: {preStop: {sleep: {seconds: 5}}}
  volumes:
    - {name: data, emptyDir: {}}
    - {name: disk, persistentVolumeClaim: {claimName: disk}}
    - {name: settings, configMap: {name: settings, items: [{key: a, path: a.conf}]}}
---
apiVersion: v1
kind: Pod
metadata: {name: agent, labels: {app: web}}
spec:
  os: {name: linux}
  hostNetwork: true
  dnsPolicy: None
  dnsConfig: {nameservers: [192.0.2.53], searches: [shop.example]}
  securityContext: {runAsUser: 1000, seccompProfile: {type: Localhost, localhostProfile: agent.json}}
  tolerations: [{operator: Exists}, {key: a.example/busy, value: 'yes', effect: NoExecute, tolerationSeconds: 30}]
  topologySpreadConstraints:
    - {maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: [node-1]}]}]
    podAntiAffinity:
      requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone, labelSelector: {matchLabels: {app: web}}}]
  containers:
    - name: app
      image: agent:1
      ports: [{containerPort: 9100, hostPort: 9100}]
      securityContext: {privileged: true, capabilities: {add: [CAP_SYS_ADMIN]}}
      resources: {limits: {memory: 1Gi, hugepages-2Mi: 4Mi, a.example/gpu: 1}}
      volumeMounts: [{name: data, mountPath: /host, mountPropagation: Bidirectional}]
  volumes: [{name: data, hostPath: {path: /var/lib, type: Directory}}]
---
apiVersion: v1
kind: Pod
metadata: {name: windows}
spec:
  os: {name: windows}
  securityContext: {windowsOptions: {runAsUserName: ContainerUser}}
  containers: [{name: app, image: 'app:1', securityContext: {runAsNonRoot: true}}]
---
apiVersion: v1
kind: Pod
metadata: {name: trainer}
spec:
  containers: [{name: app, image: 'app:1', resources: {claims: [{name: gpu}]}}]
  resourceClaims: [{name: gpu, resourceClaimName: gpu}]
---
apiVersion: v1
kind: PodTemplate
metadata: {name: web}
template:
  metadata: {labels: {app: web}}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
apiVersion: v1
kind: ReplicationController
metadata: {name: web}
spec:
  selector: {app: web}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: app, image: 'app:1'}]}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: web}
spec:
  selector: {matchExpressions: [{key: app, operator: In, values: [web]}]}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: app, image: 'app:1'}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 2
  minReadySeconds: 10
  strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 25%, maxUnavailable: 0}}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web, tier: front}}
    spec:
      containers:
        - name: app
          image: app:1
          ports: [{name: http, containerPort: 8080}]
          envFrom: [{secretRef: {name: keys}}]
          volumeMounts: [{name: data, mountPath: /data, subPath: app}]
      volumes:
        - name: data
          projected:
            sources:
              - serviceAccountToken: {path: token, expirationSeconds: 3600}
              - downwardAPI: {items: [{path: labels, fieldRef: {fieldPath: metadata.labels}}]}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  serviceName: db
  updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1}}
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec: {containers: [{name: app, image: 'db:1', volumeMounts: [{name: data, mountPath: /data}]}]}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent}
spec:
  updateStrategy: {rollingUpdate: {maxUnavailable: 1}}
  selector: {matchLabels: {app: agent}}
  template:
    metadata: {labels: {app: agent}}
    spec: {containers: [{name: app, image: 'agent:1'}]}
---
apiVersion: batch/v1
kind: Job
metadata: {name: migrate}
spec:
  template:
    spec: {restartPolicy: OnFailure, containers: [{name: app, image: 'app:1'}]}
---
apiVersion: batch/v1
kind: Job
metadata: {name: shards}
spec:
  completionMode: Indexed
  completions: 5
  parallelism: 2
  backoffLimitPerIndex: 1
  podFailurePolicy:
    rules:
      - {action: FailIndex, onExitCodes: {containerName: app, operator: In, values: [1, 42]}}
      - {action: Ignore, onPodConditions: [{type: DisruptionTarget, status: 'True'}]}
  template:
    spec: {restartPolicy: Never, containers: [{name: app, image: 'app:1'}]}
---
apiVersion: batch/v1
kind: Job
metadata: {name: manual}
spec:
  manualSelector: true
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {restartPolicy: Never, containers: [{name: app, image: 'app:1'}]}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: report}
spec:
  schedule: '*/15 2-4 * * MON'
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      template:
        spec: {restartPolicy: Never, containers: [{name: app, image: 'app:1'}]}
---
apiVersion: apps/v1
kind: ControllerRevision
metadata:
  name: web-1
revision: 1
data:
  spec: { replicas: 1 }
