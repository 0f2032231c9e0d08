import { toStandardJsonSchema } from '@valibot/to-json-schema';
import { type } from 'arktype';
import { createClient, type ObjectOf } from 'keelson';
import { apply } from 'keelson/apply';
import { type Condition, keep, runController, withCondition } from 'keelson/controller';
import { type AnyResource, defineResource, definitionOf } from 'keelson/crd';
import { fieldOf } from 'keelson/crd/built-in';
import { Deployment } from 'keelson/kinds/apps/v1';
import { type ContainerInput, Pod, type PodTemplateSpecInput } from 'keelson/kinds/core/v1';
import { converting, mutating } from 'keelson/webhooks';
import * as v from 'valibot';
import { z } from 'zod';

import { exactly } from './exactly.mjs';

const kube = createClient();
const names = { group: 'shop.example', version: 'v1' } as const;
const metadata = { name: 'a' };

export const Site = defineResource({
  group: 'shop.example',
  version: 'v1',
  kind: 'Site',
  spec: z.object({ host: z.string(), replicas: z.int().default(1) }),
  status: z.object({ url: z.string().optional() }),
  conditions: true,
  columns: { URL: '.status.url' },
});

const site = await kube.create(Site({ metadata, spec: { host: 'a' } }));
exactly<ObjectOf<typeof Site>>()(site);
exactly<{ host: string; replicas: number }>()(site.spec);
exactly<'shop.example/v1'>()(site.apiVersion);
exactly<string | undefined>()(site.status?.url);
exactly<Condition[] | undefined>()(site.status?.conditions);
exactly<Condition[]>()(withCondition(site, { type: 'Ready', status: true, reason: 'Serving' }));
exactly<number>()((await kube.get(Site, metadata)).spec.replicas);
exactly<number>()((await kube.list(Site)).items[0].spec.replicas);
exactly<number>()((await kube.replace(site)).spec.replicas);
await kube.patch(site, { merge: { spec: { replicas: 2 } } });
await apply(kube, [definitionOf([Site]), site]);
exactly<string>()((await kube.create(definitionOf([Site], { storage: Site }))).spec.group);
await runController(kube, {
  for: Site,
  async reconcile(each, { status }) {
    exactly<number>()(each.spec.replicas);
    await Site.validate(each);
    status.set({ url: 'a' });
    status.condition({ type: 'Ready', status: true, reason: 'Serving' });
    // @ts-expect-error: a misspelt field
    status.set({ uri: 'a' });
  },
});
mutating(Site, (draft) => {
  draft.spec.replicas += 1;
});

// @ts-expect-error: host is required
Site({ metadata, spec: {} });
// @ts-expect-error: so is the spec
Site({ metadata });
// @ts-expect-error: a misspelt field
Site({ metadata, spec: { host: 'a', replica: 2 } });
// @ts-expect-error: a new object has no status
export const { url } = site.status;
// @ts-expect-error: a misspelt option
defineResource({ ...names, kind: 'A', shortName: ['a'] });
// @ts-expect-error: Valibot's schema needs its wrapper
defineResource({ ...names, kind: 'A', spec: v.object({}) });

export const Ark = defineResource({ ...names, kind: 'Ark', spec: type({ size: 'number = 1' }) });
exactly<number>()((await kube.create(Ark({ metadata, spec: {} }))).spec.size);

const spec = toStandardJsonSchema(v.object({ size: v.optional(v.number(), 1) }));
export const Bot = defineResource({ ...names, kind: 'Bot', spec });
exactly<number>()((await kube.create(Bot({ metadata, spec: {} }))).spec.size);

export const Bare = defineResource({
  ...names,
  kind: 'Bare',
  spec: z.object({ size: z.int().default(1) }).prefault({}),
});
exactly<number>()((await kube.create(Bare({ metadata }))).spec.size);

export const Pool = defineResource({
  ...names,
  kind: 'Pool',
  spec: z.object({ template: z.unknown(), sidecars: z.array(z.unknown()).optional(), size: z.int().default(1) }),
  fields: {
    'spec.template': { embed: fieldOf(Deployment, 'spec.template') },
    'spec.sidecars[]': { embed: fieldOf(Pod, 'spec.containers[]') },
    'spec.size': { rules: ['self < 10'] },
  },
});
const pool = await kube.get(Pool, metadata);
exactly<PodTemplateSpecInput>()(pool.spec.template);
exactly<ContainerInput[] | undefined>()(pool.spec.sidecars);
exactly<number>()(pool.spec.size);
Deployment({ metadata, spec: { selector: {}, template: pool.spec.template } });
// @ts-expect-error: a container needs a name
Pool({ metadata, spec: { template: { spec: { containers: [{ image: 'a' }] } } } });

export const all: AnyResource[] = [Site, Ark, Bot, Bare, Pool];

const Old = defineResource({ ...names, kind: 'A', spec: z.object({ a: z.string(), note: z.string().optional() }) });
const items = z.array(z.object({ b: z.string() }));
const New = defineResource({
  ...names,
  version: 'v2',
  kind: 'A',
  spec: z.object({ items, comment: z.string().optional() }),
});
const down = () => ({ spec: { a: '' } });
converting(Old, New, { up: async ({ spec }) => ({ spec: { items: [{ b: spec.a }], comment: spec.note } }), down });
converting(Pool, Pool, { up: (each) => each, down: ({ spec }) => ({ spec: { ...spec, size: 1 } }) });
// @ts-expect-error: a misspelt field
converting(Old, New, { up: ({ spec }) => ({ spec: { items: [], coment: spec.note } }), down });
// @ts-expect-error: a misspelt field of an item
converting(Old, New, { up: async ({ spec }) => ({ spec: { items: [{ b: spec.a, c: 1 }] } }), down });
// @ts-expect-error: the other version has no note
converting(Old, New, { up: ({ spec: { a, ...rest } }) => ({ spec: { ...rest, items: [{ b: a }] } }), down });

await runController(kube, {
  for: Site,
  owns: [Pod],
  async reconcile(_, { applyChildren, children }) {
    exactly<Pod[]>()(children(Pod));
    exactly<Pod[]>()(await applyChildren(children(Pod).map(keep)));
  },
});
