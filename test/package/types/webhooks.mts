import { defineKind, type ObjectOf } from 'keelson';
import { runController } from 'keelson/controller';
import { Pod } from 'keelson/kinds/core/v1';
import { type ControlPlane, startControlPlane } from 'keelson/testing';
import { converting, mutating, serveWebhooks, validating } from 'keelson/webhooks';

import { exactly } from './exactly.mjs';

const V1 = defineKind<{ spec: { host: string } }>({ apiVersion: 'shop.example/v1', kind: 'Site' });
const V2 = defineKind<{ spec: { hosts: string[] } }>({ apiVersion: 'shop.example/v2', kind: 'Site' });

const webhooks = [
  mutating(Pod, (draft, { previous }) => {
    exactly<string | undefined>()(draft.metadata.name);
    exactly<Pod | undefined>()(previous);
    draft.spec.containers.push({ name: 'proxy' });
    // @ts-expect-error -- A Pod has no such field.
    draft.spec.replicas = 1;
  }),
  mutating(Pod, async (draft) => ({ ...draft, status: { startTime: new Date() } })),
  mutating({ apiVersion: 't.example/v1', kind: 'Widget' }, (draft) => {
    draft['spec'].size = 1;
  }),
  validating(V1, (site, { deny }) => {
    exactly<ObjectOf<typeof V1>>()(site);
    if (site.spec.host === '') return deny('is empty', { field: ['spec', 'host'] });
  }),
  // @ts-expect-error -- A result is no verdict.
  validating(V1, (site) => site.spec.host !== ''),
  converting(V1, V2, {
    up: (site) => ({ ...site, spec: { hosts: [site.spec.host] } }),
    down: async ({ spec }) => ({
      metadata: { annotations: { hosts: spec.hosts.join() } },
      spec: { host: spec.hosts[0] },
    }),
  }),
  // @ts-expect-error -- Neither gives the other version's spec.
  converting(V1, V2, { up: (site) => site, down: (site) => site }),
];

const plane = await startControlPlane({ webhooks: 'local' });
await serveWebhooks({ ...plane.webhooks, webhooks });
declare const kube: Parameters<typeof runController>[0];
await runController(kube, { for: V1, reconcile() {}, webhooks: { ...plane.webhooks, webhooks } });
exactly<ControlPlane>()(await startControlPlane({ webhooks: true }));
