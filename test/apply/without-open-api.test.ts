// Client-side apply through a gateway that withholds or mislabels the server's OpenAPI.
import { afterEach, describe, expect, test, vi } from 'vitest';

import { MergeRulesSource } from '../../src/client/discovery/merge-rules-source.js';
import { applyOne } from '../support/apply.js';
import { clientFor, freshClient, kubeconfigWith } from '../support/cluster.js';
import { folderWith } from '../support/files.js';
import { front } from '../support/gateways.js';
import { deployment, named, Widget } from '../support/objects.js';

afterEach(() => vi.unstubAllEnvs());

const refusal = (code, reason) => [code, { kind: 'Status', status: 'Failure', code, reason, message: reason }];
const PLAIN_TEXT = { 'content-type': 'text/plain; charset=utf-8' };

/** A client of the real server, with an empty cache, whose requests under `prefix` get `answer` instead. */
async function withOpenApi(kube, prefix, answer) {
  vi.stubEnv('KEELSON_CACHE_DIR', folderWith());
  const { cluster, seen } = await front({ answers: ({ url }) => (url.startsWith(prefix) ? answer : undefined) });
  const client = clientFor(kubeconfigWith({ cluster, namespace: kube.namespace }));
  return { client, wasAnswered: () => seen.some(({ url }) => url.startsWith(prefix)) };
}

const LASTING = [
  ['forbidden', '/openapi', refusal(403, 'Forbidden')],
  ['absent', '/openapi', refusal(404, 'NotFound')],
  ['missing for the group', '/openapi/v3/apis/', refusal(404, 'NotFound')],
  ['empty', '/openapi', [200, {}]],
];
const PASSING = [
  ['unavailable', '/openapi', refusal(503, 'ServiceUnavailable')],
  ['text that is no document', '/openapi', [200, 'log in', PLAIN_TEXT]],
];

test.each([...LASTING, ...PASSING])(
  "another writer's list items stay when OpenAPI is %s",
  async (_, prefix, answer) => {
    const kube = await freshClient();
    const web = (name, finalizer) => {
      const object = deployment('web', [{ name, image: 'i' }]);
      return { ...object, metadata: { ...object.metadata, finalizers: [finalizer] } };
    };
    await applyOne(kube, web('one', 'a.example/one'));
    await kube.patch(web(), { strategic: web('mesh', 'b.example/theirs') });

    const { client, wasAnswered } = await withOpenApi(kube, prefix, answer);
    await applyOne(client, web('two', 'a.example/two'));
    const { metadata, spec } = await kube.get(web());
    expect(new Set(spec.template.spec.containers.map(({ name }) => name))).toEqual(new Set(['mesh', 'two']));
    expect(new Set(metadata.finalizers)).toEqual(new Set(['a.example/two', 'b.example/theirs']));
    expect(wasAnswered()).toBe(true);
  },
);

test('a document that is labelled as plain text is read, and its rules come before the built-in ones', async () => {
  const kube = await freshClient();
  const document = structuredClone(await kube.openApi('apps/v1'));
  const { tolerations } = document.components.schemas['io.k8s.api.core.v1.PodSpec'].properties;
  Object.assign(tolerations, { 'x-kubernetes-patch-strategy': 'merge', 'x-kubernetes-patch-merge-key': 'key' });
  const { client } = await withOpenApi(kube, '/openapi/v3/apis/apps/v1', [200, document, PLAIN_TEXT]);
  expect(await client.openApi('apps/v1')).toEqual(document);
  const rules = await new MergeRulesSource(client, undefined).of(deployment('web'));
  expect(rules.field('spec').field('template').field('spec').field('tolerations').mergeKey).toBe('key');
});

describe('a kind that has no built-in schema', () => {
  const widget = (size) => named(Widget, 'w', { spec: { size } });

  test.each(LASTING)('takes a merge patch if it is custom and OpenAPI is %s', async (_, prefix, answer) => {
    const kube = await freshClient();
    await applyOne(kube, widget(1));
    await applyOne((await withOpenApi(kube, prefix, answer)).client, widget(2));
    expect((await kube.get(widget())).spec).toEqual({ size: 2 });
  });

  test.each(PASSING)('is left alone when OpenAPI is %s', async (_, prefix, answer) => {
    const kube = await freshClient();
    await applyOne(kube, widget(1));
    const { client } = await withOpenApi(kube, prefix, answer);
    await expect(applyOne(client, widget(2))).rejects.toThrow(/ServiceUnavailable|did not answer \/openapi/);
    expect((await kube.get(widget())).spec).toEqual({ size: 1 });
  });

  test.each(['apps/v1', 'networking.k8s.io/v1'])(
    'is not merged without its rules if it is in %s',
    async (apiVersion) => {
      const { client } = await withOpenApi(await freshClient(), '/openapi', refusal(403, 'Forbidden'));
      await expect(new MergeRulesSource(client, undefined).of({ apiVersion, kind: 'Newer' })).rejects.toThrow(
        `publishes no OpenAPI document for ${apiVersion}`,
      );
    },
  );
});
