apiVersion: v1
kind: Endpoints
metadata: { name: db }
subsets:
  - addresses: [{ ip: 192.0.2.1, hostname: db-0 }]
    ports: [{ name: sql, port: 5432 }]
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: { name: db }
addressType: IPv4
endpoints: [{ addresses: [192.0.2.1], hints: { forZones: [{ name: a }] } }]
ports: [{ name: sql, port: 5432 }]
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: { name: db }
addressType: IPv6
endpoints: [{ addresses: ['2001:db8::1'] }]
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: { name: disks.example.com }
spec: { tokenRequests: [{ audience: disks, expirationSeconds: 3600 }] }
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttributesClass
metadata: { name: fast }
driverName: disks.example.com
parameters: { iops: '3000' }
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: { name: sandbox }
handler: runsc
overhead: { podFixed: { cpu: 100m } }
scheduling: { tolerations: [{ key: sandbox, operator: Exists }] }
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata: { name: leader }
spec: { holderIdentity: a, leaseDurationSeconds: 15 }
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: { name: replicas }
spec:
  paramKind: { apiVersion: v1, kind: ConfigMap }
  matchConstraints:
    resourceRules: [{ operations: [CREATE], apiGroups: [shop.example], apiVersions: [v1], resources: [shops] }]
  variables: [{ name: most, expression: '5' }]
  validations: [{ expression: object.spec.replicas <= 5, message: too many }]
  auditAnnotations: [{ key: replicas, valueExpression: string(object.spec.replicas) }]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: { name: replicas }
spec:
  policyName: absent
  paramRef: { name: limits, parameterNotFoundAction: Allow }
  validationActions: [Warn]
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata: { name: robots }
spec:
  priorityLevelConfiguration: { name: workload-low }
  distinguisherMethod: { type: ByUser }
  rules:
    - subjects:
        - { kind: ServiceAccount, serviceAccount: { namespace: robots, name: '*' } }
        - { kind: Group, group: { name: robots } }
      resourceRules: [{ verbs: [list], apiGroups: [''], resources: [pods], namespaces: [shop] }]
      nonResourceRules: [{ verbs: [get], nonResourceURLs: [/healthz/*] }]
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata: { name: robots }
spec:
  type: Limited
  limited:
    nominalConcurrencyShares: 5
    limitResponse: { type: Queue, queuing: { queues: 16, handSize: 4 } }
