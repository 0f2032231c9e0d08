import { createHash } from 'node:crypto';

const TIME = '2025-01-01T00:00:00Z';

/** A Pod as a kubelet would have reported it, about 7 kB with its managed fields. */
export function runningPod(index) {
  const id = createHash('sha256').update(String(index)).digest('hex');
  const address = `10.0.${index >> 8}.${index & 255}`;
  const containers = ['app', 'proxy'].map((name, place) => ({
    name,
    image: `shop/${name}:1.${index % 7}`,
    env: Array.from({ length: 6 }, (_, each) => ({ name: `SETTING_${each}`, value: `value-${index}-${each}` })),
    ports: [{ name, containerPort: 8080 + place }],
    resources: { requests: { cpu: '100m', memory: '128Mi' }, limits: { memory: '256Mi' } },
    readinessProbe: { httpGet: { path: '/ready', port: name } },
    volumeMounts: [{ name: 'settings', mountPath: '/etc/shop' }],
  }));
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name: `pod-${index}`, labels: { app: `app-${index % 50}`, tier: 'web' } },
    spec: {
      containers,
      nodeName: `node-${index % 100}`,
      volumes: [{ name: 'settings', configMap: { name: 'settings' } }],
    },
    status: {
      phase: 'Running',
      podIP: address,
      podIPs: [{ ip: address }],
      startTime: TIME,
      conditions: ['Initialized', 'Ready', 'ContainersReady', 'PodScheduled'].map((type) => ({
        type,
        status: 'True',
        lastTransitionTime: TIME,
      })),
      containerStatuses: containers.map(({ name, image }) => ({
        name,
        image,
        imageID: `${image}@sha256:${id}`,
        containerID: `containerd://${id}`,
        ready: true,
        restartCount: 0,
        state: { running: { startedAt: TIME } },
      })),
    },
  };
}
