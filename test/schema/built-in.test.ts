// The built-in schemas, against a server that serves every built-in kind.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';

import { builtInSchemas, openApiDocuments, startWithEveryKind } from '../../scripts/built-in-kinds.js';
import { root } from '../../scripts/project.mjs';
import { isApiError } from '../../src/entry/index.js';
import { patchLocally } from '../../src/entry/operations.js';
import { applyMergePatch } from '../../src/entry/patch.js';
import { builtInSchemaNamed } from '../../src/schema/built-in.js';
import { clientFor, uniqueName } from '../support/cluster.js';
import { named, Namespace } from '../support/objects.js';
import { seeded } from '../support/properties.js';
import { mergedLists, NUMBERS, UNOBSERVABLE } from './merged-lists.js';

let plane;
/** The server's own schemas, by name. */
let schemas;

beforeAll(async () => {
  plane = await startWithEveryKind();
  const documents = await openApiDocuments(plane.kubeconfig);
  schemas = Object.assign({}, ...documents.map(({ components }) => components.schemas));
});
afterAll(() => plane?.stop());

test('the files are what the generator makes of the server', async () => {
  const folder = join(root, 'src/schema/generated');
  const onDisk = readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), 'utf8')]);
  expect(Object.fromEntries(onDisk)).toEqual(await builtInSchemas(plane.kubeconfig));
});

test("each schema is the server's, but for its descriptions and the spelling of its references", () => {
  const comparable = (schema) =>
    JSON.parse(JSON.stringify(schema), (key, value) => {
      if (key === 'description' && typeof value === 'string') return undefined;
      if (key === '$ref' && typeof value === 'string') return value.replace('#/components/schemas/', '');
      if (!Array.isArray(value?.allOf)) return value;
      const { allOf, ...rest } = value;
      return Object.assign(rest, ...allOf);
    });
  expect(Object.keys(schemas).length).toBeGreaterThan(500);
  for (const [name, schema] of Object.entries(schemas))
    expect([name, builtInSchemaNamed(name)]).toEqual([name, comparable(schema)]);
});

const shortName = (type, field) => `${type.split('.').slice(-3).join('.')}.${field}`;
const targetOf = (schema) => schema.allOf[0].$ref.split('/').at(-1);

/** Walks the server's schemas along a path, and gives the list's name and the merge key at each step. */
function describeList({ object: { apiVersion, kind }, path }) {
  const isTheKind = (each) => each.kind === kind && [each.group, each.version].filter(Boolean).join('/') === apiVersion;
  let type = Object.keys(schemas).find((name) => schemas[name]['x-kubernetes-group-version-kind']?.some(isTheKind));
  let property, name;
  for (const step of path.split('.').filter((each) => each !== '[]')) {
    if (property !== undefined) type = targetOf(property.items ?? property);
    [property, name] = [schemas[type].properties[step], shortName(type, step)];
  }
  return { name, mergeKey: property['x-kubernetes-patch-merge-key'] };
}

test('every merged list is among those that are compared', () => {
  const all = Object.entries(schemas).flatMap(([type, { properties = {} }]) =>
    Object.keys(properties)
      .filter((field) => properties[field]['x-kubernetes-patch-strategy']?.includes('merge'))
      .map((field) => shortName(type, field)),
  );
  const compared = mergedLists().map((list) => describeList(list).name);
  expect(new Set([...compared, ...Object.keys(UNOBSERVABLE)])).toEqual(new Set(all));
});

const listAt = (object, path) =>
  path.split('.').reduce((value, step) => value?.[step === '[]' ? 0 : step], object) ?? [];

/** A patch that holds `items` at a path. `outer` is what it says of an outer list's item, such as a container's name. */
const patchAt = (path, items, outer) =>
  path.split('.').reduceRight((value, step) => (step === '[]' ? [{ ...outer, ...value }] : { [step]: value }), items);

/** Items for a patch: whole ones, ones that give only their merge key, and deletions. */
function patchItems({ item, frozen }, mergeKey) {
  const keyOnly = (n) => (mergeKey === undefined ? item(n) : { [mergeKey]: item(n, 'old')[mergeKey] });
  if (frozen !== undefined)
    return fc.subarray(NUMBERS.slice(0, frozen), { maxLength: 1 }).map((picked) => picked.map(keyOnly));
  const forms = [(n) => item(n, 'newer'), (n) => (n < 3 ? keyOnly(n) : item(n, 'added'))];
  if (mergeKey !== undefined) forms.push((n) => ({ ...keyOnly(n), $patch: 'delete' }));
  return fc
    .uniqueArray(fc.tuple(fc.constantFrom(...NUMBERS), fc.constantFrom(...forms)), {
      selector: ([n]) => n,
      maxLength: 4,
    })
    .map((picked) => picked.map(([n, form]) => form(n)));
}

const cases = mergedLists().map((list) => [`${list.object.apiVersion} ${list.object.kind} ${list.path}`, list]);

test.for(cases)("a local patch of %s gives the server's result", async ([, list]) => {
  const { object, path, subresource, frozen, beside = {} } = list;
  const kube = clientFor(plane.kubeconfig, { namespace: uniqueName() });
  await kube.create(named(Namespace, kube.namespace));
  const name = object.metadata.name === 'a' ? uniqueName() : object.metadata.name;
  const created = await kube.create({ ...object, metadata: { ...object.metadata, name } });
  const target = named({ apiVersion: object.apiVersion, kind: object.kind }, name);
  const outer = list.outer ?? (path.includes('[]') ? listAt(created, path.split('.[]')[0])[0] : {});
  const held = NUMBERS.slice(0, frozen ?? 3).map((n) => list.item(n, 'old'));
  let live = await kube.patch(target, { merge: applyMergePatch(beside, patchAt(path, held, outer)), subresource });

  let merges = 0;
  for (const items of fc.sample(patchItems(list, describeList(list).mergeKey), seeded(25))) {
    const strategic = patchAt(path, items, { name: outer.name });
    const theirs = await kube.patch(target, { strategic, subresource, dryRun: true }).catch((error) => {
      // Validation refuses some results, such as a Pod with no container, and so does not show them.
      if (!isApiError(error, 'Invalid')) throw error;
    });
    if (theirs === undefined) continue;
    if (theirs.metadata.resourceVersion !== live.metadata.resourceVersion) {
      // One of the server's own controllers has written a condition.
      live = await kube.get(target);
      continue;
    }
    // The server's items also have their defaults filled in.
    const ours = listAt(patchLocally(live, { strategic }), path);
    expect({ items, result: listAt(theirs, path) }).toMatchObject({ items, result: ours });
    if (ours.length > items.length) merges++;
  }
  // These are the results that replacing the list could not have given.
  expect(merges).toBeGreaterThan(0);
});
