import { createHash } from 'node:crypto';

import { Deployment, type DeploymentInput } from 'keelson/kinds/apps/v1';
import { ConfigMap, type ConfigMapInput, Service, type ServiceInput } from 'keelson/kinds/core/v1';

import type { Site } from './kinds/sites.example/v1.js';

/** On every object that the operator makes, so that it caches only those. */
export const MANAGED = { 'app.kubernetes.io/managed-by': 'site-operator' };

interface Children {
  page: ConfigMapInput;
  servers: DeploymentInput;
  address: ServiceInput;
}

/** The objects that a Site should have. */
export function childrenOf({ metadata: { name }, spec: { html, replicas } }: Site): Children {
  const labels = { ...MANAGED, 'sites.example/site': name };
  const metadata = { name, labels };
  // A new page changes the template, and so rolls the Pods.
  const annotations = { 'sites.example/page': createHash('sha256').update(html).digest('hex') };
  const container = {
    name: 'web',
    image: 'nginx:1.29',
    volumeMounts: [{ name: 'page', mountPath: '/usr/share/nginx/html' }],
  };
  return {
    page: ConfigMap({ metadata, data: { 'index.html': html } }),
    servers: Deployment({
      metadata,
      spec: {
        replicas,
        selector: { matchLabels: labels },
        template: {
          metadata: { labels, annotations },
          spec: { containers: [container], volumes: [{ name: 'page', configMap: { name } }] },
        },
      },
    }),
    address: Service({ metadata, spec: { selector: labels, ports: [{ port: 80 }] } }),
  };
}
