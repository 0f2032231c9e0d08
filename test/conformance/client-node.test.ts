// The originals and keelson's entries side by side. It installs the originals when first run.
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';

import { describe, expect, test } from 'vitest';

import { factsOf } from '../../scripts/client-node-facts.mjs';
import { original, project } from '../../scripts/client-node-originals.mjs';
import { expectProgramToRun, expectToCompile, programText } from '../support/client-node.js';
import { listen } from '../support/stand-in.js';
import { lacks, shared } from './requirements.js';

const RELEASES = [
  {
    name: '@kubernetes/client-node',
    entry: 'keelson/client-node',
    inner: ['config_types', 'util', 'gen/middleware', 'gen/models/all'],
  },
  { name: 'client-node-1', entry: 'keelson/client-node', inner: [] },
  { name: 'client-node-0', entry: 'keelson/client-node/v0', inner: ['config_types'] },
];
const TIME = '2024-03-01T10:00:00Z';

/** Every name that a file of declarations exports, types too. */
function namesIn(file) {
  const source = readFileSync(file, 'utf8');
  const declared = Array.from(
    source.matchAll(/^export (?:declare )?(?:class|interface|type|const|function|enum) (\w+)/gm),
    ([, name]) => name,
  );
  const listed = Array.from(
    source.matchAll(/^export (?:type )?\{(.*?)\}/gm),
    ([, list]) => list.match(/\w+(?=\s*(?:,|$))/g) ?? [],
  );
  const passed = Array.from(source.matchAll(/^export \* from ["'](.*?)(?:\.js)?["']/gm), ([, path]) =>
    namesIn(join(dirname(file), `${path}.d.ts`)),
  );
  return [...declared, ...listed.flat(), ...passed.flat()];
}

/** A value of a type with every field set, down to a depth. `key` picks between a field's two names. */
function sampleOf(models, type, key, depth = 0) {
  if (type.endsWith('[]')) return [sampleOf(models, type.slice(0, -2), key, depth)];
  if (type.endsWith('{}')) return { k: sampleOf(models, type.slice(0, -2), key, depth) };
  if (type === 'Date' || type === 'V1MicroTime') return key === 'name' ? new Date(TIME) : TIME;
  if (!models.has(type))
    return { string: 'é &/?', number: 7, boolean: true, IntOrString: 8 }[type] ?? { free: [1, null] };
  const fields = depth > 3 ? [] : models.get(type).filter(({ name }) => name !== 'kind' && name !== 'apiVersion');
  return Object.fromEntries(fields.map((field) => [field[key], sampleOf(models, field.type, key, depth + 1)]));
}

/** What a program can see of a result by the original's names. */
function seen(value, theirs = value, key = '') {
  // F2: the original leaves as text the times that it declares as V1MicroTime, and 0.22 those in a map.
  const isMended = value instanceof Date && (value.constructor.name === 'V1MicroTime' || key === 'k');
  if (isMended && theirs === TIME && +value === Date.parse(TIME)) return TIME;
  if (typeof value !== 'object' || value === null || value instanceof Date)
    return value instanceof Date ? `Date ${+value}` : value;
  const names = value.constructor.attributeTypeMap?.map(({ name }) => name) ?? Object.keys(value);
  const fields = names
    .filter((name) => value[name] !== undefined)
    .map((name) => [name, seen(value[name], theirs?.[name], name)]);
  return Object.fromEntries(fields);
}

async function recordingServer(readBody) {
  const recorder = { requests: [], reply: [200, {}] };
  const record = async (request, response) => {
    const { url: path } = request;
    const resources = [{ name: 'widgets', kind: 'Widget', namespaced: true }];
    const body = await text(request);
    const [status, content] = path === '/apis/t.example/v1' ? [200, { resources }] : recorder.reply;
    // F1: a time has six digits. The rest is compared as text, as a mock may compare it.
    const data = body.replaceAll('.000000Z', '.000Z');
    const { accept, authorization, 'content-type': type, 'x-extra': extra } = request.headers;
    recorder.requests.push({
      method: request.method,
      path,
      data: data && readBody(data),
      type,
      accept,
      authorization,
      extra,
    });
    const isText = typeof content === 'string';
    response
      .writeHead(status, { 'content-type': isText ? 'text/plain' : 'application/json' })
      .end(isText ? content : JSON.stringify(content));
  };
  const { port } = await listen(createServer((request, response) => void record(request, response)));
  return Object.assign(recorder, { server: `http://127.0.0.1:${port}` });
}

describe.each(RELEASES)('beside $name', { timeout: 600_000 }, ({ name, entry, inner }) => {
  const isV0 = entry.endsWith('v0');
  const both = () => [original(name).exports, createRequire(join(project(), 'package.json'))(entry)];

  /** Gives a function that expects the same requests and the same outcome of both. */
  async function comparing() {
    // The models have 2.0's order of fields, and a few differ in 1.4.
    const recorder = await recordingServer(name === 'client-node-1' ? JSON.parse : String);
    const sides = both().map((k8s) => {
      const kc = new k8s.KubeConfig();
      kc.loadFromClusterAndUser(
        { name: 'c', server: recorder.server, skipTLSVerify: true },
        { name: 'u', token: 'token' },
      );
      return { k8s, kc };
    });
    return async (title, reply, use) => {
      const outcomes = [];
      for (const { k8s, kc } of sides) {
        Object.assign(recorder, { reply, requests: [] });
        const failed = ({ code, statusCode, body }) => ({ failed: true, code, statusCode, body: JSON.stringify(body) });
        outcomes.push({
          result: await use(k8s, kc).catch(failed),
          requests: recorder.requests.sort((a, b) => a.path.localeCompare(b.path)),
        });
      }
      const [theirs, ours] = outcomes;
      expect({ title, ...ours, result: seen(ours.result, theirs.result) }).toEqual({
        title,
        ...theirs,
        result: seen(theirs.result),
      });
      return ours;
    };
  }

  test('every operation makes the same request, and gives the same result', async () => {
    const [{ models, apis }, expectSame, called] = [await factsOf(name), await comparing(), new Set()];
    const headers = { 'X-Extra': 'yes', 'Content-Type': 'application/merge-patch+json' };
    const argumentFor = ({ name: label, type }) =>
      type === 'string' ? `${label} é&/?` : sampleOf(models, type, 'name');
    for (const [api, operations] of apis) {
      for (const { name: method, parameters, result } of operations) {
        const reply = [200, result === 'void' ? 'text' : sampleOf(models, result, 'baseName')];
        const valuesOf = (wanted) =>
          parameters.map((each) => [each.name, wanted(each) ? argumentFor(each) : undefined]);
        for (const values of [valuesOf(() => true), valuesOf((each) => each.isRequired)]) {
          const { result: outcome, requests } = await expectSame(`${api}.${method}`, reply, async (k8s, kc) => {
            const client = kc.makeApiClient(k8s[api]);
            if (isV0) {
              const { response, body } = await client[method](...values.map(([, value]) => value), { headers });
              return { status: response.statusCode, body };
            }
            const options = Object.entries(headers).reduce(
              (sum, header) => k8s.setHeaderOptions(...header, sum),
              undefined,
            );
            const { httpStatusCode, data } = await client[`${method}WithHttpInfo`](Object.fromEntries(values), options);
            return { httpStatusCode, data, plain: await client[method](Object.fromEntries(values), options) };
          });
          expect([outcome.failed, requests.length]).toEqual([undefined, isV0 ? 1 : 2]);
        }
        called.add(`${api}.${method}`);
      }
    }
    // The tables come from the same facts, so what those might miss is looked for in the classes themselves.
    const classes = Object.entries(both()[0]).filter(([api]) => api.endsWith('Api') && api !== 'KubernetesObjectApi');
    const methods = classes.flatMap(([api, { prototype }]) =>
      Object.getOwnPropertyNames(prototype).map((key) => `${api}.${key}`),
    );
    const plumbing =
      /WithHttpInfo$|\.(?:constructor|useQuerystring|basePath|defaultHeaders|set[A-Z]\w+|addInterceptor)$/;
    expect(methods.filter((method) => !called.has(method) && !plumbing.test(method))).toEqual([]);
    console.log(`${name}: ${called.size} operations`);
  });

  test('so do the classes that are not generated', async () => {
    const expectSame = await comparing();
    const widget = () => ({ apiVersion: 't.example/v1', kind: 'Widget', metadata: { name: 'w' }, spec: { a: 1 } });
    const refusal = { apiVersion: 'v1', code: 404, kind: 'Status', message: 'gone' };
    const calls = {
      create: () => [widget(), 'true', 'All', 'me'],
      replace: () => [widget(), 'true', 'All', 'me'],
      patch: () => [widget(), 'true', 'All', 'me', true],
      read: () => [widget(), 'true', true, true],
      list: () => ['t.example/v1', 'Widget', 'n', 'true', true, true, 'a=b', 'c=d', 1, 'next'],
      delete: () => [widget(), 'true', 'All', 0, true, 'Orphan', { gracePeriodSeconds: 1 }],
    };
    for (const [method, argumentsOf] of Object.entries(calls)) {
      const found = method === 'delete' ? refusal : { ...widget(), metadata: { creationTimestamp: TIME } };
      for (const reply of [
        [200, found],
        [404, refusal],
      ]) {
        await expectSame(method, reply, async (k8s, kc) => {
          const result = await k8s.KubernetesObjectApi.makeApiClient(kc)[method](...argumentsOf());
          return { ...(isV0 ? result.body : result) };
        });
      }
    }
    await expectSame('Watch', [200, '{"type":"ADDED","object":{"a":1}}\n'], (k8s, kc) => {
      const events = [];
      return new Promise((resolve) =>
        new k8s.Watch(kc).watch(
          '/a',
          { b: 1 },
          (...event) => events.push(event),
          () => resolve(events),
        ),
      );
    });
    await expectSame('Log', [200, 'line\n'], async (k8s, kc) => {
      const stream = new PassThrough();
      await new k8s.Log(kc).log('n', 'p', 'c', stream, {
        follow: true,
        pretty: true,
        tailLines: 1,
        sinceSeconds: 5,
        limitBytes: 9,
      });
      return text(stream);
    });

    const resources = { requests: { cpu: '100m', memory: '1Gi' }, limits: { cpu: '1', memory: '100M' } };
    const item = {
      metadata: { name: 'a', namespace: 'n' },
      spec: { nodeName: 'a', containers: [{ name: 'c', resources }] },
      status: { phase: 'Running', allocatable: resources.limits },
      containers: [{ name: 'c', usage: { cpu: '5n', memory: '1Ki' } }],
    };
    await expectSame('top', [200, { items: [item] }], async (k8s, kc) => {
      const core = kc.makeApiClient(k8s.CoreV1Api);
      const all = [...(await k8s.topNodes(core)), ...(await k8s.topPods(core, new k8s.Metrics(kc), 'n'))];
      return all.map(({ CPU, Memory, Containers }) => ({ CPU, Memory, Containers }));
    });
  });

  test('every name is exported, and each model and request fits its type', async () => {
    const [{ dist }, [theirs, ours], cwd] = [original(name), both(), project()];
    const names = ['index', ...inner].flatMap((path) => namesIn(join(dist, `${path}.d.ts`)));
    const values = [
      ...Object.keys(theirs),
      ...inner.flatMap((path) => Object.keys(createRequire(dist)(join(dist, `${path}.js`)))),
    ];
    expect(values.filter((value) => typeof ours[value] === 'undefined')).toEqual([]);
    expect(names).toEqual(expect.arrayContaining(values));

    const { models, apis } = await factsOf(name);
    const types = [...models.keys(), ...[...apis.values()].flat().flatMap(({ request }) => request ?? [])];
    // 1.4 and 2.0 differ in which fields they require.
    const checks =
      name === 'client-node-1'
        ? []
        : types.map(
            (type) =>
              `void [(a: O.${type}): K.${type} => a${models.has(type) ? `, (a: K.${type}): O.${type} => a` : ''}];`,
          );
    const lines = [`import type * as O from '${name}';`, `import type * as K from '${entry}';`, ...checks];
    writeFileSync(
      join(cwd, 'names.ts'),
      [...lines, `export type { ${[...new Set(names)].join(', ')} } from '${entry}';`].join('\n'),
    );
    writeFileSync(join(cwd, 'program.ts'), programText(isV0 ? 'v0' : 'current').replace(entry, name));
    await expectToCompile(cwd, ['--noEmit', '--skipLibCheck', 'names.ts', 'program.ts']);
  });
});

describe.skipIf(lacks('shared'))("Traefik's Middleware definition", () => {
  test.each(['current', 'v0'])('is stored whole by a program for %s', async (entry) => {
    const documents = readFileSync(shared('conformance/wire/crds/traefik.yaml'), 'utf8').split(/^---\n/m);
    await expectProgramToRun(
      entry,
      documents.find((document) => /^ {4}kind: Middleware$/m.test(document)),
    );
  });
});
