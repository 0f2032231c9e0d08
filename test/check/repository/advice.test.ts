import { describe, expect, test } from 'vitest';

import { check } from '../../../src/entry/check.js';
import { build } from '../../../src/entry/kustomize.js';
import { stringifyAll } from '../../../src/entry/yaml.js';
import { parseManifests } from '../../../src/manifests/parse-manifests.js';
import { customKind } from '../../support/cel.js';
import { ConfigMap, deployment, named, Secret, Service } from '../../support/objects.js';

const messagesOf = (findings) => findings.map(({ message }) => message);
const app = (fields, spec?) => deployment('web', [{ name: 'web', image: 'web', ...fields }], spec);

describe('in an overlay', () => {
  const web = app({
    env: [{ name: 'A', valueFrom: { fieldRef: { fieldPath: 'spec.nodeName' } } }],
    resources: { requests: { cpu: 2 }, limits: { cpu: 3 } },
    volumeMounts: [{ name: 'tmp', mountPath: '/tmp' }],
  });
  web.spec.template.spec.volumes = [{ name: 'tmp', emptyDir: {} }];
  web.spec.strategy = { rollingUpdate: { maxSurge: 1 } };
  const service = named(Service, 'web', { spec: { ports: [{ name: 'http', port: 80 }] } });
  const inPod = (spec) => ({ template: { spec } });
  const inContainer = (fields) => inPod({ containers: [{ name: 'web', ...fields }] });

  /** The errors of `base` under a patch, each as its file, the text of its line, and its message. */
  async function errorsOf(base, spec, schemas = []) {
    const { apiVersion, kind, metadata } = base;
    const files = {
      'base/kustomization.yaml': 'resources: [a.yaml]',
      'base/a.yaml': stringifyAll([base]),
      'prod/kustomization.yaml': 'resources: [../base]\nnamePrefix: prod-\npatches: [{path: p.yaml}]',
      'prod/p.yaml': stringifyAll([{ apiVersion, kind, metadata: { name: metadata.name }, spec }]),
    };
    const findings = await check(await build('prod', { files }), { schemas });
    return findings.map(({ source: { file, line }, message }) => {
      const textAt = (name, number) => files[name].split('\n')[number - 1].trim();
      return [
        file,
        textAt(file, line),
        message.replace(/(\w+\/\w+\.yaml):(\d+)/, (_, name, number) => `<${textAt(name, number)}>`),
      ];
    });
  }

  test.each([
    [web, inContainer({ resources: { limits: { cpu: 1 } } }), 'cpu: 1', '(for requests.cpu, see <cpu: 2>)'],
    [web, inContainer({ resources: { requests: { cpu: 4 } } }), 'cpu: 4', '(for limits.cpu, see <cpu: 3>)'],
    [web, inContainer({ env: [{ name: 'A', value: 'b' }] }), 'value: b', '(for env[0].valueFrom, see <valueFrom:>)'],
    [web, { template: { metadata: { labels: { app: 'api' } } } }, 'app: api', '(for metadata.labels, see <labels:>)'],
    [web, inPod({ volumes: [{ name: 'tmp', $patch: 'delete' }] }), '$patch: delete', 'name: tmp>)'],
    [web, { strategy: { type: 'Recreate' } }, 'type: Recreate', 'see <rollingUpdate:>)'],
    [service, { ports: [{ name: 'http', port: 81 }] }, 'name: http', 'name: http>)'],
    [
      web,
      inPod({ containers: [{ name: 'wbe' }] }),
      'name: wbe',
      'adds a container, since none is named "wbe"; did you mean "web"?',
    ],
    [app({}, { replicas: '1' }), { replicas: 3 }, 'replicas: 3', 'keeps the quotes of <replicas: "1">'],
  ])('case %# is placed in the patch, and names the other place', async (base, spec, line, advice) => {
    expect(await errorsOf(base, spec)).toEqual([
      ['prod/p.yaml', expect.stringContaining(line), expect.stringContaining(advice)],
    ]);
  });

  test("a CEL rule's error is placed at the field that the patch has changed", async () => {
    const properties = { min: { type: 'integer' }, max: { type: 'integer' } };
    const spec = { type: 'object', properties, 'x-kubernetes-validations': [{ rule: 'self.min <= self.max' }] };
    const { crd, object } = customKind({ type: 'object', properties: { spec } }, 'a.example');
    expect(await errorsOf(object({ spec: { min: 2, max: 3 } }), { max: 1 }, [crd])).toMatchObject([
      { 0: 'prod/p.yaml', 1: 'max: 1' },
    ]);
  });

  test("the base's own error stays there, though the patch has changed its neighbours", async () => {
    const base = app({ volumeMounts: [{ name: 'logs', mountPath: '/logs' }] });
    expect(await errorsOf(base, inPod({ volumes: [{ name: 'cache-1', emptyDir: {} }] }))).toEqual([
      ['base/a.yaml', expect.stringContaining('name: logs'), `"logs" is not one of the Pod's volumes`],
    ]);
  });
});

test.each([
  [app({ nodeSelector: { a: 'b' } }), 'did you mean spec.template.spec.nodeSelector?'],
  [app({}, { containers: [] }), 'did you mean spec.template.spec.containers?'],
  [app({}, { selector: { app: 'web' } }), 'labels go under matchLabels'],
  [app({ ports: { containerPort: 80 } }), 'start each item with "- "'],
  [app({ resources: { limits: { memory: '512MB' } } }), 'did you mean 512Mi or 512M?'],
  [app({ resources: { limits: { memory: '1 kb' } } }), 'did you mean 1Ki or 1k?'],
  [named(ConfigMap, 'a', { data: { 'export A': '' } }), 'an env file takes no "export"'],
])('message %# has the fix: %j', async (object, advice) => {
  expect(messagesOf(await check([object]))[0]).toContain(advice);
});

describe('a custom object', () => {
  const properties = {
    interval: { type: 'string', pattern: '^\\d+s$' },
    sync: { type: 'object', properties: { prune: { type: 'boolean' } } },
  };
  const { crd, object } = customKind({ type: 'object', properties }, 'a.example');

  test.each([
    [{ interval: 30 }, '30 is not a string, and quotes alone would not do: "30" does not match the pattern ^\\d+s$'],
    [{ interval: { a: 'b' } }, 'this mapping is not a string'],
    [{ prune: true }, 'there is no such field; did you mean sync.prune?'],
    [{ prune: [] }, 'there is no such field'],
  ])('with %j has one error', async (fields, message) => {
    expect(messagesOf(await check([object(fields)], { schemas: [crd] }))).toEqual([message]);
  });
});

test.each([
  [['a', 'b'], ['"A" hides env[0], which has the same name; remove one of the two']],
  [['a', '$(A):b'], []],
  [['a', 'a'], []],
])('a variable with the values %j gets the warnings %j', async (values, messages) => {
  expect(messagesOf(await check([app({ env: values.map((value) => ({ name: 'A', value })) })]))).toEqual(messages);
});

describe('reading', () => {
  const [service, map] = [named(Service, 'a'), named(ConfigMap, 'a')].map((object) => stringifyAll([object]));
  const warningsOf = (text) => messagesOf(parseManifests(text, { file: 'f' }).warnings);

  test('warns once of each object that a forgotten --- loses', () => {
    expect(warningsOf(service + map + service)).toEqual([
      'f:5: another object starts here, so the Service before it is lost; put --- before this line',
      'f:9: another object starts here, so the ConfigMap before it is lost; put --- before this line',
    ]);
    expect(warningsOf(`${map}kind: ConfigMap\n`)).toEqual([expect.stringContaining('"kind" appears twice')]);
  });

  test('a build says where --- belongs', async () => {
    const files = { 'kustomization.yaml': 'resources: [a.yaml]', 'a.yaml': service + map };
    await expect(build('.', { files })).rejects.toThrow(/a.yaml:5.*put --- before it/);
  });

  test('names a misspelt apiVersion, and the line of a byte that is no UTF-8', () => {
    expect(() => parseManifests(map.replace('apiVersion', 'apiversion'))).toThrow('write "apiversion" as "apiVersion"');
    const bytes = Buffer.concat([Buffer.from('# \ufffd é\r\n\n# '), Buffer.from('é\n\n', 'latin1')]);
    expect(() => parseManifests(bytes, { file: 'f' })).toThrow('f:3: not valid UTF-8');
  });
});

describe('check', () => {
  const bad = [named(ConfigMap, 'A'), named(ConfigMap, 'B'), named(Secret, 'A')];

  test.each([
    ['invalid:configmap', ['Secret/A']],
    ['invalid:ConfigMap/A', ['ConfigMap/B', 'Secret/A']],
    ['schema:ConfigMap', ['ConfigMap/A', 'ConfigMap/B', 'Secret/A']],
  ])('that ignores %s reports %j', async (entry, left) => {
    expect((await check(bad, { ignore: [entry] })).map(({ object }) => `${object!.kind}/${object!.name}`)).toEqual(
      left,
    );
  });

  test('leaves an object that SOPS has encrypted unchecked', async () => {
    const secret = named(Secret, 'a', { data: { a: 'ENC[AES256_GCM,data:abc]' }, sops: { mac: 'ENC[]' } });
    expect(await check([secret])).toMatchObject([{ severity: 'unchecked', rule: 'encrypted' }]);
  });

  test("takes a List's items, and no paths", async () => {
    expect(await check([{ apiVersion: 'v1', kind: 'List', items: bad }])).toEqual(await check(bad));
    await expect(check(bad, { schemas: ['crds/'] })).rejects.toThrow('checkFiles takes paths');
  });
});
