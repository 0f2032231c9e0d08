import { readFileSync } from 'node:fs';
import { join } from 'node:path';

import { expect, test } from 'vitest';

import { root } from '../../scripts/project.mjs';
import { apply } from '../../src/entry/apply.js';
import { parseQuantity } from '../../src/entry/index.js';
import { stringify } from '../../src/entry/yaml.js';
import { freshClient } from '../support/cluster.js';
import { deployment, named, Service } from '../support/objects.js';

/** The `@default` of each field of a type that has one. */
function documentedDefaults(module, type) {
  const text = readFileSync(join(root, 'src/kinds', `${module}.ts`), 'utf8');
  const [body] = new RegExp(`^export interface ${type}Input \\{[^]*?^\\}`, 'm').exec(text);
  const valueOf = (literal) =>
    literal.startsWith("'") ? literal.slice(1, -1) : literal === 'true' || (literal !== 'false' && Number(literal));
  return Array.from(body.matchAll(/@default (.*)\n.*\n *(\w+)/g), ([, literal, field]) => [field, valueOf(literal)]);
}

test('the server fills in what @default says', async () => {
  const kube = await freshClient();
  const web = deployment('web', [{ name: 'a', image: 'a', livenessProbe: { httpGet: { port: 80 } } }]);
  web.spec.template.spec.volumes = [{ name: 'v', configMap: { name: 'c' } }];
  const { spec } = await kube.create(web);
  const service = await kube.create(named(Service, 'web', { spec: { ports: [{ port: 80 }] } }));
  const template = { spec: { ...web.spec.template.spec, restartPolicy: 'Never' } };
  const job = await kube.create(named({ apiVersion: 'batch/v1', kind: 'Job' }, 'once', { spec: { template } }));
  const pod = spec.template.spec;
  const filled = [
    ['apps/v1', 'DeploymentSpec', spec],
    ['apps/v1', 'RollingUpdateDeployment', spec.strategy.rollingUpdate],
    ['batch/v1', 'JobSpec', job.spec],
    ['core/v1', 'PodSpec', pod],
    ['core/v1', 'Container', pod.containers[0]],
    ['core/v1', 'Probe', pod.containers[0].livenessProbe],
    ['core/v1', 'ConfigMapVolumeSource', pod.volumes[0].configMap],
    ['core/v1', 'ServiceSpec', service.spec],
  ].flatMap(([module, type, object]) =>
    documentedDefaults(module, type)
      .filter(([field]) => field in object)
      .map(([field, documented]) => ({ field, documented, stored: object[field] })),
  );
  expect(filled.length).toBeGreaterThan(15);
  expect(filled.filter(({ documented, stored }) => documented !== stored)).toEqual([]);
});

test('the comments of the built-in kinds hold links and tags, and no prose', () => {
  const lines = readFileSync(join(root, 'src/kinds/core/v1.ts'), 'utf8').match(
    /(?<=^ *(?:\/\*)?\* ).*?(?=(?: \*\/)?$)/gm,
  );
  expect(lines).toContain('https://kubernetes.io/docs/reference/generated/kubernetes-api/v1.34/#podspec-v1-core');
  expect(lines.filter((line) => !/^(?:https:\S+|@deprecated|@default \S+)$/.test(line))).toEqual([]);
});

test('a Quantity is sent as its text by every kind of write', async () => {
  const kube = await freshClient();
  const containersWith = (memory) => [
    { name: 'a', image: 'a', resources: { limits: { memory: parseQuantity(memory) } } },
  ];
  const limitsOf = ({ spec }) => spec.template.spec.containers[0].resources.limits;
  const patchWith = (memory) => ({ spec: { template: { spec: { containers: containersWith(memory) } } } });
  const web = deployment('web', containersWith('1.5Gi'));
  const change = (draft) => (limitsOf(draft).memory = parseQuantity(limitsOf(draft).memory).add('1Gi'));
  const written = [
    await kube.create(web),
    await kube.patch(web, { merge: patchWith('2Gi') }),
    await kube.patch(web, { strategic: patchWith('3Gi') }),
    await kube.update(web, { change }),
    await kube.serverSideApply(deployment('web', containersWith('5Gi')), { fieldManager: 'm', force: true }),
    await apply(kube, [deployment('web', containersWith('6Gi'))]).then(() => kube.get(web)),
  ];
  expect(written.map((each) => limitsOf(each).memory)).toEqual(['1536Mi', '2Gi', '3Gi', '4Gi', '5Gi', '6Gi']);
  expect(stringify(limitsOf(web))).toBe('memory: 1536Mi\n');
});
