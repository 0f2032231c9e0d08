import { createClient, isKind, type KubeObject, waitFor } from 'keelson';
import { apply } from 'keelson/apply';
import { Deployment, type DeploymentInput, StatefulSet } from 'keelson/kinds/apps/v1';
import { TokenRequest } from 'keelson/kinds/authentication.k8s.io/v1';
import { SelfSubjectAccessReview } from 'keelson/kinds/authorization.k8s.io/v1';
import type { Scale } from 'keelson/kinds/autoscaling/v1';
import { Lease } from 'keelson/kinds/coordination.k8s.io/v1';
import { ConfigMap, Pod } from 'keelson/kinds/core/v1';

import { exactly } from './exactly.mjs';

const kube = createClient();
const metadata = { name: 'web' };

// What is read has strings for times, and whatever was read can be written.
const lease = await kube.create(Lease({ metadata, spec: { renewTime: new Date() } }));
exactly<string | undefined>()(lease.spec.renewTime);
const web = await kube.get(Deployment, { name: 'web' });
exactly<Deployment>()(web);
exactly<Deployment>()(await kube.replace(web satisfies DeploymentInput));
exactly<Deployment>()(await kube.replace(web, { dryRun: 'server' }));
await kube.delete(web, { dryRun: 'server' });
exactly<number | undefined>()(web.status.observedGeneration);
exactly<Deployment>()(await waitFor(kube, web, { until: ({ status }) => status.readyReplicas === 3 }));
await kube.create(Pod({ metadata, spec: { ...web.spec.template.spec, activeDeadlineSeconds: 5n } }));
await apply(kube, [web, lease, ConfigMap({ metadata, data: { a: undefined } })]);
declare const any: KubeObject;
if (isKind(any, Pod)) exactly<string>()(any.spec.containers[0].name);

// @ts-expect-error: a misspelt field
Pod({ metadata, spec: { containers: [{ name: 'c', imagee: 'c' }] } });
// @ts-expect-error: a misspelt field, in a spread
await kube.replace({ ...web, spec: { ...web.spec, replica: 1 } });
// @ts-expect-error: a required field
Deployment({ metadata, spec: { replicas: 1 } });
// @ts-expect-error: a number for a string
ConfigMap({ metadata, data: { port: 80 } });

// A patch is a deep partial with nulls, and only a strategic one has partial items and directives.
await kube.patch(web, { merge: { metadata: { labels: { a: null } }, spec: { strategy: null } } });
await kube.patch(Pod, {
  name: 'p',
  strategic: { spec: { containers: [{ name: 'a', $patch: 'delete' }, { image: null }] } },
});
await kube.patch(web, { strategic: { spec: { strategy: { $retainKeys: ['type'], type: 'Recreate' } } } });
await kube.patch(web, { strategic: { metadata: { '$deleteFromPrimitiveList/finalizers': ['a'] } } });
// @ts-expect-error: a misspelt field
await kube.patch(web, { merge: { spec: { replica: 3 } } });
// @ts-expect-error: a misspelt field
await kube.patch(web, { strategic: { spec: { template: { spec: { containers: [{ nmae: 'a' }] } } } } });
// @ts-expect-error: a directive in a merge patch
await kube.patch(web, { merge: { spec: { $patch: 'replace' } } });

await kube.update(web, { change: (draft) => (draft.spec.replicas = 2) });
await kube.serverSideApply({ ...Deployment, metadata, spec: { replicas: 2 } }, { fieldManager: 'm' });
// @ts-expect-error: a misspelt field
await kube.serverSideApply({ ...Deployment, metadata, spec: { replica: 2 } }, { fieldManager: 'm' });

// Subresources have types of their own.
exactly<Scale>()(await kube.get(StatefulSet, { name: 'db', subresource: 'scale' }));
exactly<Scale>()(await kube.patch(web, { subresource: 'scale', merge: { spec: { replicas: 2 } } }));
exactly<string>()((await kube.create(TokenRequest({ metadata, spec: { audiences: [] } }))).status.token);

const [stub] = (await kube.list(Pod, { metadataOnly: true })).items;
exactly<Pod>()(await kube.get(stub));
// @ts-expect-error: it has only metadata
exactly<unknown>()(stub.spec);
// @ts-expect-error: writing it would erase the rest
await kube.replace(stub);

// A review has no name.
await kube.create(SelfSubjectAccessReview({ spec: { resourceAttributes: { verb: 'get' } } }));
// @ts-expect-error: its fields are still checked
SelfSubjectAccessReview({ spec: { resourceAttributes: { verbs: 'get' } } });

// A loop may mix kinds.
for (const object of [ConfigMap({ metadata: { name: 'a' } }), Lease({ metadata: { name: 'a' } })]) {
  const made = await kube.create(object);
  exactly<ConfigMap | Lease>()(made);
  exactly<ConfigMap | Lease>()(await kube.replace(await kube.get(made)));
  exactly<ConfigMap | Lease>()(await kube.serverSideApply(object, { fieldManager: 'me' }));
  exactly<ConfigMap | Lease | undefined>()(await kube.find(object));
  await kube.delete(object);
}
for (const kind of [Deployment, StatefulSet]) {
  exactly<(Deployment | StatefulSet)[]>()((await kube.list(kind)).items);
  for await (const item of kube.iterate(kind)) exactly<Deployment | StatefulSet>()(item);
}
