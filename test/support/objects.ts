export const ConfigMap = { apiVersion: 'v1', kind: 'ConfigMap' };
export const Deployment = { apiVersion: 'apps/v1', kind: 'Deployment' };
export const Lease = { apiVersion: 'coordination.k8s.io/v1', kind: 'Lease' };
export const Namespace = { apiVersion: 'v1', kind: 'Namespace' };
export const PersistentVolumeClaim = { apiVersion: 'v1', kind: 'PersistentVolumeClaim' };
export const Pod = { apiVersion: 'v1', kind: 'Pod' };
export const Secret = { apiVersion: 'v1', kind: 'Secret' };
export const Service = { apiVersion: 'v1', kind: 'Service' };
/** A custom kind that the shared control plane serves. It accepts any fields, and has a status subresource. */
export const Widget = { apiVersion: 't.example/v1', kind: 'Widget' };

export function named(kind, name, fields = {}) {
  return { ...kind, ...fields, metadata: { name, ...fields.metadata } };
}

export function deployment(name, containers = [{ name: 'app', image: 'app:1' }], spec = {}) {
  const labels = { app: name };
  return named(Deployment, name, {
    metadata: { labels },
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: { containers } }, ...spec },
  });
}

export function definition(kind, group, schema = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true }) {
  const plural = `${kind.toLowerCase()}s`;
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope: 'Namespaced',
      names: { kind, plural },
      versions: [
        { name: 'v1', served: true, storage: true, subresources: { status: {} }, schema: { openAPIV3Schema: schema } },
      ],
    },
  };
}

export function claim(name, metadata, storage = '1Gi') {
  return named(PersistentVolumeClaim, name, {
    metadata,
    spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage } } },
  });
}
