import { createClient, defineKind, isApiError, isKind, type KubeObject, type ObjectOf, waitFor, watch } from 'keelson';
import { apply } from 'keelson/apply';

import { exactly } from './exactly.mjs';

const kube = createClient();
const names = { apiVersion: 't.example/v1', kind: 'Widget' };
interface Fields {
  spec: { size: number; since?: string };
  status?: { ready: boolean };
}
const Widget = defineKind<
  Fields,
  { spec: { size: number | bigint; since?: string | Date }; status?: { ready: boolean } }
>(names);

// Each verb gives the read type.
const made = await kube.create(Widget({ metadata: { name: 'w' }, spec: { size: 1n, since: new Date() } }));
exactly<ObjectOf<typeof Widget>>()(made);
exactly<number>()((await kube.get(Widget, { name: 'w' })).spec.size);
exactly<string>()((await kube.get(made)).metadata.uid);
exactly<number | undefined>()((await kube.find(Widget, { name: 'w' }))?.spec.size);
exactly<string | undefined>()((await kube.list(Widget)).items[0].spec.since);
exactly<number>()((await kube.replace(made)).spec.size);
exactly<number>()((await kube.replace({ ...made, spec: { size: 2, since: new Date() } })).spec.size);
exactly<number>()((await kube.patch(made, { merge: { spec: { size: 3 } } })).spec.size);
exactly<number>()((await kube.update(made, { change: (draft) => (draft.spec.since = new Date()) })).spec.size);
exactly<number>()((await waitFor(kube, made, { until: (widget) => widget.status?.ready === true })).spec.size);
exactly<undefined>()(await waitFor(kube, Widget, { name: 'w', until: 'deleted' }));
for await (const { object } of watch(kube, Widget)) exactly<number>()(object.spec.size);
await apply(kube, [made, { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'c' }, data: {} }]);

// @ts-expect-error: a misspelt field
Widget({ metadata: { name: 'w' }, spec: { size: 1, sinse: '' } });
// @ts-expect-error: a misspelt field, in a spread
await kube.replace({ ...made, spec: { size: 1, sinse: '' } });
// @ts-expect-error: a misspelt field, in a draft
await kube.update(Widget, { name: 'w', change: (draft) => (draft.spec.sinse = '') });
// @ts-expect-error: a kind needs a name
await kube.delete(Widget);
// @ts-expect-error: one format at a time
await kube.patch(made, { merge: {}, strategic: {} });

// A kind with no type takes any field, and its metadata is still checked.
const untyped = await kube.create({ ...names, metadata: { name: 'w' }, spec: { any: new Date() } });
exactly<KubeObject>()(untyped);
exactly<KubeObject>()(await kube.get(names, { name: 'w' }));
exactly<KubeObject>()(await kube.replace(untyped));
await kube.update(untyped, { change: (draft) => (draft.spec.any = draft.metadata.name) });
await kube.serverSideApply({ ...names, metadata: { name: 'w' }, spec: {} }, { fieldManager: 'm' });
await kube.create(defineKind(names)({ metadata: { name: 'w' }, anything: 1 }));
// @ts-expect-error: a misspelt field of metadata
await kube.create({ ...names, metadata: { nmae: 'w' } });
if (isKind(untyped, Widget)) exactly<number>()(untyped.spec.size);

// A guard with a reason leaves the other reasons possible.
declare const error: unknown;
if (isApiError(error) && !isApiError(error, 'NotFound')) exactly<number>()(error.code);
