// Builds the overlay in shop/, applies it to a throwaway API server, changes it, and applies it again.
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

import { createClient } from 'keelson';
import { apply } from 'keelson/apply';
import { build } from 'keelson/kustomize';
import { startControlPlane } from 'keelson/testing';
import { stringifyAll } from 'keelson/yaml';

const Deployment = { apiVersion: 'apps/v1', kind: 'Deployment' };
const Lease = { apiVersion: 'coordination.k8s.io/v1', kind: 'Lease' };
const Widget = { apiVersion: 'shop.example/v1', kind: 'Widget' };

let steps = 0;
const step = (title) => console.log(`\n${++steps}. ${title}`);
const show = (text) => console.log(text.trimEnd().replace(/^/gm, '   '));

step('Start etcd and kube-apiserver');
const plane = await startControlPlane({ onProgress: show });
show(`ready at ${plane.server}`);
const kube = createClient({ kubeconfig: plane.kubeconfig, namespace: 'shop' });

// The demo edits a copy, which goes away with the control plane's own folder.
const shop = join(dirname(plane.kubeconfig), 'shop');
cpSync(new URL('shop', import.meta.url), shop, { recursive: true });

function edit(file, before, after) {
  writeFileSync(join(shop, file), readFileSync(join(shop, file), 'utf8').replace(before, after));
  show(`${file}: "${before}" becomes "${after}"`);
}

async function applyOverlay() {
  const onOutcome = ({ action, object }) => show(`${action.padEnd(10)} ${object.kind} ${object.metadata.name}`);
  await apply(kube, await build('production', { cwd: shop }), { onOutcome });
}

step('Build the production overlay');
show(stringifyAll((await build('production', { cwd: shop })).objects));

step('Apply it: the definition and its first Widget go in one run');
await applyOverlay();

step('Apply it again');
await applyOverlay();

step('Let another writer add an annotation, then change the overlay and apply');
await kube.patch(Deployment, {
  name: 'prod-web',
  merge: { metadata: { annotations: { 'shop.example/on-call': 'team-a' } } },
});
edit('production/tuning.yaml', 'replicas: 2', 'replicas: 5');
edit('production/tuning.yaml', 'finish: gloss', 'serial: 9007199254740995');
await applyOverlay();

step('Read back what the cluster holds');
const web = await kube.get(Deployment, { name: 'prod-web' });
const { spec } = await kube.get(Widget, { name: 'prod-sprocket' });
const lease = await kube.get(Lease, { name: 'prod-web-leader' });
show(
  `Deployment  replicas ${web.spec.replicas}, and the other writer's on-call ${web.metadata.annotations['shop.example/on-call']}`,
);
show(
  `Widget      serial ${spec.serial} (a ${typeof spec.serial}), port ${spec.port}, finish ${spec.finish} (the schema's default)`,
);
show(`Lease       renewTime ${lease.spec.renewTime}`);

step('Renew the Lease with a plain Date');
const renewed = await kube.update(lease, {
  change(draft) {
    draft.spec.renewTime = new Date();
  },
});
show(`Lease       renewTime ${renewed.spec.renewTime}`);

step('Stop the control plane');
await plane.stop();
show('its processes and files are gone');
