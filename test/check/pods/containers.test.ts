import { describe } from 'vitest';

import { changed, DEPLOYMENT, long, POD, verdicts } from './tables.js';

const CONTAINER = 'spec.containers.0';
const IN_TEMPLATE = 'spec.template.spec.containers.0';

describe('containers', () => {
  verdicts(
    POD,
    CONTAINER,
    `
    name: App => name
    image: null => image
    image: ' app' => image
    imagePullPolicy: ''
    imagePullPolicy: always => imagePullPolicy
    terminationMessagePolicy: Logs => terminationMessagePolicy
    restartPolicy: Always
    restartPolicyRules: [{action: Nothing}]
    resizePolicy: [{resourceName: cpu, restartPolicy: RestartContainer}]
    resizePolicy: [{resourceName: cpu}] => resizePolicy[0].restartPolicy
    resizePolicy: [{resourceName: gpu, restartPolicy: NotRequired}] => resizePolicy[0].resourceName
    resizePolicy: [{resourceName: cpu, restartPolicy: NotRequired}, {resourceName: cpu, restartPolicy: NotRequired}] => resizePolicy[1].resourceName
  `,
  );
  verdicts(DEPLOYMENT, IN_TEMPLATE, `image: ' '`);
  verdicts(
    POD,
    'spec',
    `
    containers: [] => containers
    initContainers: [{name: app, image: a}] => initContainers[0].name
    initContainers: [{name: a, image: a, restartPolicy: Never}]
    initContainers: [{name: a, image: a, lifecycle: {}}] => initContainers[0].lifecycle
    initContainers: [{name: a, image: a, lifecycle: {stopSignal: SIGHUP}}]
    initContainers: [{name: a, image: a, startupProbe: {grpc: {port: 1}}}] => initContainers[0].startupProbe
    initContainers: [{name: a, image: a, restartPolicy: Always, startupProbe: {grpc: {port: 1}}}]
    initContainers: [{name: a, image: a, resizePolicy: [{resourceName: cpu, restartPolicy: RestartContainer}]}]
    restartPolicy: Never, containers: [{name: a, image: a, resizePolicy: [{resourceName: cpu, restartPolicy: RestartContainer}]}] => containers[0].resizePolicy[0].restartPolicy
    ephemeralContainers: []
    ephemeralContainers: [{name: a, image: a}] => ephemeralContainers
  `,
  );
  verdicts(DEPLOYMENT, 'spec.template.spec', `ephemeralContainers: [{name: a, image: a}] => ephemeralContainers`);
});

describe('ports', () => {
  verdicts(
    POD,
    CONTAINER,
    `
    ports: [{containerPort: 80, protocol: ''}, {containerPort: 80}]
    ports: [{name: http}] => ports[0].containerPort
    ports: [{containerPort: 65536}] => ports[0].containerPort
    ports: [{containerPort: 80, hostPort: -1}] => ports[0].hostPort
    ports: [{containerPort: 80, hostIP: nowhere}]
    ports: [{containerPort: 80, protocol: tcp}] => ports[0].protocol
    ports: [{containerPort: 80, name: prometheus-metrics}] => ports[0].name
    ports: [{containerPort: 80, name: a}, {containerPort: 81, name: a}] => ports[1].name
    ports: [{containerPort: 80, hostPort: 80}, {containerPort: 81, hostPort: 80}] => ports[1].hostPort
    ports: [{containerPort: 80, hostPort: 80}, {containerPort: 80, hostPort: 80, protocol: UDP}]
  `,
  );
  const onHost = changed(POD, 'spec', 'hostNetwork: true');
  verdicts(
    onHost,
    CONTAINER,
    `
    ports: [{containerPort: 80, hostPort: 81}] => ports[0].hostPort
    ports: [{containerPort: 80}, {containerPort: 80}] => ports[1].hostPort
  `,
  );
  verdicts(
    onHost,
    'spec',
    `initContainers: [{name: a, image: a, ports: [{containerPort: 80, hostPort: 81}]}, {name: b, image: a, ports: [{containerPort: 81}]}]`,
  );
  verdicts(
    changed(DEPLOYMENT, 'spec.template.spec', 'hostNetwork: true'),
    IN_TEMPLATE,
    `
    ports: [{containerPort: 80}, {containerPort: 80}]
    ports: [{containerPort: 80, hostPort: 81}] => ports[0].hostPort
  `,
  );
});

describe('variables', () => {
  verdicts(
    POD,
    CONTAINER,
    `
    env: [{name: 1 a}, {name: 1 a}]
    env: [{name: a=b}] => env[0].name
    env: [{value: a}] => env[0].name
    envFrom: [{prefix: é, secretRef: {name: a}}] => envFrom[0].prefix
    envFrom: [{prefix: A}] => envFrom[0]
    envFrom: [{secretRef: {name: a-}}]
    envFrom: [{configMapRef: {name: A}}] => envFrom[0].configMapRef.name
    envFrom: [{configMapRef: {name: a}, secretRef: {name: a}}] => envFrom[0].secretRef
  `,
  );
  verdicts(
    changed(POD, CONTAINER, 'env: [{name: A}]'),
    `${CONTAINER}.env.0`,
    `
    valueFrom: {} => valueFrom
    value: '', valueFrom: {fieldRef: {fieldPath: spec.host}}
    value: a, valueFrom: {fieldRef: {fieldPath: status.hostIPs}} => valueFrom
    valueFrom: {fieldRef: {fieldPath: metadata.labels}} => valueFrom.fieldRef.fieldPath
    valueFrom: {fieldRef: {fieldPath: "metadata.annotations['Example.com/a']"}}
    valueFrom: {fieldRef: {fieldPath: "metadata.labels['Example.com/a']"}} => valueFrom.fieldRef.fieldPath
    valueFrom: {fieldRef: {fieldPath: metadata.name, apiVersion: v2}} => valueFrom.fieldRef.apiVersion
    valueFrom: {resourceFieldRef: {resource: limits.hugepages-2Mi, divisor: 1024Ki}}
    valueFrom: {resourceFieldRef: {resource: cpu}} => valueFrom.resourceFieldRef.resource
    valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: '0'}}
    valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: 1Mi}} => valueFrom.resourceFieldRef.divisor
    valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: 1024}} => valueFrom.resourceFieldRef.divisor
    valueFrom: {secretKeyRef: {key: a}} => valueFrom.secretKeyRef.name
    valueFrom: {configMapKeyRef: {name: a, key: a/b}} => valueFrom.configMapKeyRef.key
    valueFrom: {fileKeyRef: {key: a, path: a, volumeName: a}} => valueFrom.fileKeyRef
    valueFrom: {fileKeyRef: {}, secretKeyRef: {name: a, key: a}}
  `,
  );
});

describe('probes and hooks', () => {
  verdicts(
    POD,
    CONTAINER,
    `
    livenessProbe: {periodSeconds: 5} => livenessProbe
    livenessProbe: {exec: {command: [a]}, tcpSocket: {port: 80}} => livenessProbe.tcpSocket
    livenessProbe: {exec: {}} => livenessProbe.exec.command
    livenessProbe: {httpGet: {port: http, path: '', scheme: ''}, successThreshold: 0, periodSeconds: 0}
    livenessProbe: {httpGet: {path: /}} => livenessProbe.httpGet.port
    livenessProbe: {httpGet: {port: '80'}} => livenessProbe.httpGet.port
    livenessProbe: {httpGet: {port: 80, scheme: https}} => livenessProbe.httpGet.scheme
    livenessProbe: {httpGet: {port: 80, httpHeaders: [{name: a_b}]}} => livenessProbe.httpGet.httpHeaders[0].name
    livenessProbe: {grpc: {}} => livenessProbe.grpc.port
    livenessProbe: {grpc: {port: 1}, timeoutSeconds: -1} => livenessProbe.timeoutSeconds
    startupProbe: {grpc: {port: 1}, successThreshold: 2} => startupProbe.successThreshold
    startupProbe: {grpc: {port: 1}, terminationGracePeriodSeconds: 0} => startupProbe.terminationGracePeriodSeconds
    readinessProbe: {grpc: {port: 1}, successThreshold: 2}
    readinessProbe: {grpc: {port: 1}, terminationGracePeriodSeconds: 1} => readinessProbe.terminationGracePeriodSeconds
    lifecycle: {preStop: {}} => lifecycle.preStop
    lifecycle: {preStop: {sleep: {seconds: 30}}, postStart: {sleep: {}}, stopSignal: none}
    lifecycle: {preStop: {sleep: {seconds: 31}}} => lifecycle.preStop.sleep.seconds
    lifecycle: {postStart: {sleep: {seconds: -1}}} => lifecycle.postStart.sleep.seconds
  `,
  );
});

describe('resources', () => {
  verdicts(
    POD,
    `${CONTAINER}.resources`,
    `
    requests: {memory: 2Gi}, limits: {memory: 2G} => requests.memory
    requests: {cpu: '0.0009'}, limits: {cpu: '0.0001'}
    requests: {cpu: -1} => requests.cpu
    limits: {memroy: 1Gi} => limits.memroy
    limits: {storage: 1Gi} => limits.storage
    limits: {example.com/gpu: 1, kubernetes.io/any: 500m}
    limits: {example.com/gpu: 500m} => limits[example.com/gpu]
    limits: {requests.example.com/gpu: 1} => limits[requests.example.com/gpu]
    limits: {example.com/${long(64)}: 1} => limits[example.com/${long(64)}]
    requests: {example.com/gpu: 1} => requests[example.com/gpu]
    requests: {example.com/gpu: 1}, limits: {example.com/gpu: 2} => requests[example.com/gpu]
    limits: {hugepages-2Mi: 4Mi, cpu: 1}
    limits: {hugepages-2Mi: 100E, cpu: 1}
    limits: {hugepages-2Mi: 4Mi} => limits.hugepages-2Mi
    limits: {hugepages-2Mi: 3Mi, cpu: 1} => limits.hugepages-2Mi
    limits: {hugepages-big: 4Mi, cpu: 1} => limits.hugepages-big
    claims: [{name: gpu}] => claims[0].name
  `,
  );
  verdicts(
    changed(POD, 'spec', 'resourceClaims: [{name: gpu, resourceClaimName: a}]'),
    `${CONTAINER}.resources`,
    `
    claims: [{name: gpu, request: a}, {name: gpu, request: b}]
    claims: [{name: gpu, request: a}, {name: gpu}] => claims[1].name
    claims: [{name: gpu}, {name: gpu, request: a}] => claims[1].name
    claims: [{name: gpu, request: A}] => claims[0].request
  `,
  );
  verdicts(
    POD,
    'spec',
    `
    resourceClaims: [{name: a}] => resourceClaims[0]
    resourceClaims: [{name: a, resourceClaimTemplateName: ''}] => resourceClaims[0].resourceClaimTemplateName
    resourceClaims: [{name: a, resourceClaimName: a}, {name: a, resourceClaimName: b}] => resourceClaims[1].name
  `,
  );
});

describe("a whole Pod's resources", () => {
  const sized = changed(POD, CONTAINER, 'resources: {requests: {cpu: 1}, limits: {cpu: 2}}');
  const init = (name: string, cpu: number, more = '') =>
    `{name: ${name}, image: a, resources: {requests: {cpu: ${cpu}}}${more}}`;
  const sidecar = init('side', 1, ', restartPolicy: Always');
  verdicts(
    sized,
    'spec',
    `
    resources: {requests: {cpu: 1}, limits: {cpu: 2, memory: 1Gi, hugepages-2Mi: 2Mi}}
    resources: {requests: {cpu: 500m}} => resources.requests.cpu
    resources: {limits: {cpu: 1}} => containers[0].resources.limits.cpu
    resources: {limits: {ephemeral-storage: 1Gi}} => resources.limits.ephemeral-storage
    resources: {claims: []} => resources.claims
    resources: {requests: {cpu: 2}}, initContainers: [${init('a', 2)}, ${sidecar}]
    resources: {requests: {cpu: 2}}, initContainers: [${sidecar}, ${init('a', 2)}] => resources.requests.cpu
    resources: {limits: {cpu: 2}}, initContainers: [${init('a', 3)}] => resources.requests.cpu
    resources: {limits: {cpu: 2, hugepages-2Mi: 2Mi}}, initContainers: [{name: a, image: a, resources: {limits: {cpu: 1, hugepages-2Mi: 4Mi}}}] => resources.limits.hugepages-2Mi
  `,
  );
  verdicts(DEPLOYMENT, 'spec.template.spec', `resources: {limits: {cpu: 2}}, initContainers: [${init('a', 3)}]`);
});
