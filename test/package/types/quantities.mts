import { createClient, parseQuantity, type WithQuantities } from 'keelson';
import { apply } from 'keelson/apply';
import { defineController, ownedBy } from 'keelson/controller';
import { Deployment } from 'keelson/kinds/apps/v1';
import { type ContainerInput, Pod, ResourceQuota } from 'keelson/kinds/core/v1';

import { exactly } from './exactly.mjs';

const kube = createClient();
declare const web: Deployment;
declare const pod: Pod;
declare const container: ContainerInput;
const metadata = { name: 'a' };
const memory = parseQuantity('1Gi');

// What a program reads from an input is never a Quantity.
type Amount = number | string | undefined;
exactly<Amount>()(container.resources?.limits?.['memory']);
exactly<Amount>()(Pod({ metadata, spec: { containers: [container] } }).spec?.overhead?.['memory']);
await kube.update(pod, { change: (draft) => exactly<Amount>()(draft.spec.overhead?.['memory']) });

// A Quantity fits wherever an object is handed over.
const containers: WithQuantities<ContainerInput>[] = [container, { name: 'c', resources: { limits: { memory } } }];
const spec = { containers };
exactly<Pod>()(await kube.create(Pod({ metadata, spec })));
exactly<Pod>()(await kube.create({ ...Pod, metadata, spec }));
exactly<Pod>()(await kube.replace({ ...pod, spec }));
exactly<Pod>()(await kube.serverSideApply({ ...Pod, metadata, spec }, { fieldManager: 'm' }));
exactly<Pod>()(await kube.create(ownedBy(web, { ...Pod, metadata, spec })));
exactly<Deployment>()(await kube.patch(web, { strategic: { spec: { template: { spec } } } }));
exactly<Deployment>()(await kube.patch(Deployment, { name: 'a', merge: { spec: { template: { spec } } } }));
await apply(kube, [{ ...Pod, metadata, spec }]);
defineController({
  for: ResourceQuota,
  async reconcile(_quota, { applyChildren, status }) {
    await applyChildren([Pod({ metadata, spec }), { ...Pod, metadata, spec }]);
    status.set({ used: { memory } });
  },
});

// @ts-expect-error: a count is no quantity
await kube.patch(web, { merge: { spec: { replicas: memory } } });
// @ts-expect-error: nor is an image
Pod({ metadata, spec: { containers: [{ name: 'c', image: memory }] } });
