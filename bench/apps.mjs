const RBAC = 'rbac.authorization.k8s.io';

/** Makes `count` objects. Of each 20, five each are a Deployment, a Service and a ConfigMap, and two are Secrets. */
export function apps(count) {
  return Array.from({ length: count / 4 }, (_, index) => {
    const name = `app-${index}`;
    const labels = { app: name };
    const object = (apiVersion, kind, fields) => ({ apiVersion, kind, metadata: { name, labels }, ...fields });
    const container = {
      name: 'app',
      image: 'registry.example/app:1.0',
      ports: [{ name: 'http', containerPort: 8080 }],
      env: [{ name: 'MODE', value: 'production' }],
      envFrom: [{ configMapRef: { name } }],
      resources: { requests: { cpu: '100m', memory: '128Mi' } },
    };
    const template = { metadata: { labels }, spec: { containers: [container] } };
    const secret = object('v1', 'Secret', { data: { password: btoa(`password of ${name}`) } });
    const others = [
      secret,
      secret,
      object('v1', 'ServiceAccount'),
      object(`${RBAC}/v1`, 'Role', { rules: [{ apiGroups: [''], resources: ['configmaps'], verbs: ['get'] }] }),
      object(`${RBAC}/v1`, 'RoleBinding', {
        roleRef: { apiGroup: RBAC, kind: 'Role', name: `app-${index - 1}` },
        subjects: [{ kind: 'ServiceAccount', name: `app-${index - 2}` }],
      }),
    ];
    return [
      object('apps/v1', 'Deployment', { spec: { replicas: 2, selector: { matchLabels: labels }, template } }),
      object('v1', 'Service', { spec: { selector: labels, ports: [{ port: 80, targetPort: 'http' }] } }),
      object('v1', 'ConfigMap', { data: { NAME: name, LOG_LEVEL: 'info' } }),
      others[index % others.length],
    ];
  }).flat();
}
