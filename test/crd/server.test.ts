import { type } from 'arktype';
import { expect, test } from 'vitest';
import { z } from 'zod';

import { apply } from '../../src/entry/apply.js';
import { reconcileOnce } from '../../src/entry/controller.js';
import { fieldOf } from '../../src/entry/crd-built-in.js';
import { defineResource, definitionOf } from '../../src/entry/crd.js';
import { healthOf, waitFor } from '../../src/entry/index.js';
import { CustomResourceDefinition } from '../../src/kinds/apiextensions.k8s.io/v1.js';
import { StatefulSet } from '../../src/kinds/apps/v1.js';
import { CronJob } from '../../src/kinds/batch/v1.js';
import { Pod, Service } from '../../src/kinds/core/v1.js';
import { failureOf, freshClient } from '../support/cluster.js';

const metadata = { name: 'a' };
const siteIn = (kube, options) =>
  defineResource({ group: `${kube.namespace}.example`, version: 'v1', kind: 'Site', ...options });

function reconcile(site, { status }) {
  status.set({ replicas: site.spec.replicas });
  status.condition({ type: 'Ready', status: true, reason: 'Serving' });
}

async function installed(options) {
  const kube = await freshClient({ onWarning: () => {} });
  const Site = siteIn(kube, options);
  await apply(kube, [definitionOf([Site])], { serverSide: true, wait: true });
  const dryRun = (spec) => kube.create(Site({ metadata, spec }), { dryRun: true, fieldValidation: 'Strict' });
  return { kube, Site, dryRun, refusalOf: async (spec) => (await failureOf(dryRun(spec))).message };
}

test('defaults, rules, list keys, unions and embedded types take effect', async () => {
  const range = z.object({ min: z.int().default(1), max: z.int().default(3) });
  const { dryRun, refusalOf } = await installed({
    spec: z
      .object({
        range: range.meta({ rules: [{ rule: 'self.min <= self.max', message: 'min is above max' }] }).prefault({}),
        optionalRange: range.optional(),
        ports: z.array(z.object({ name: z.string() })).optional(),
        tier: z.enum(['a', 'b']).nullable().optional(),
        weight: z.number().min(0.5).optional(),
        link: z.url().optional(),
        limits: z.partialRecord(z.enum(['cpu']), z.int()).optional(),
        store: z
          .discriminatedUnion('type', [
            z.object({ type: z.literal('Disk'), size: z.int() }),
            z.object({ type: z.literal('Bucket'), bucket: z.object({ region: z.string().default('north') }) }),
          ])
          .optional(),
        template: z.unknown().optional(),
        resources: z
          .custom()
          .meta({ embed: fieldOf(Pod, 'spec.containers[].resources') })
          .optional(),
      })
      .prefault({}),
    fields: {
      'spec.ports': { listKeys: ['name'] },
      'spec.template.spec.hostNetwork': { rules: [{ rule: '!self', message: 'is not allowed' }] },
      'spec.template': { embed: fieldOf(StatefulSet, 'spec.template') },
    },
  });
  const template = {
    metadata: { labels: { app: 'a' }, annotations: { b: 'c' } },
    spec: {
      containers: [
        { name: 'app', ports: [{ containerPort: 80, protocol: 'TCP' }], readinessProbe: { httpGet: { port: 'http' } } },
      ],
    },
  };
  const full = {
    template,
    resources: { limits: { cpu: 1, memory: '1Gi' } },
    tier: null,
    weight: 0.5,
    limits: { cpu: 1 },
  };
  const stored = await Promise.all([undefined, { ...full, store: { type: 'Bucket', bucket: {} } }].map(dryRun));
  expect(stored.map(({ spec }) => spec)).toEqual([
    { range: { min: 1, max: 3 } },
    { ...full, range: { min: 1, max: 3 }, store: { type: 'Bucket', bucket: { region: 'north' } } },
  ]);
  const refused = [
    [{ range: { min: 4 } }, 'min is above max'],
    [{ ports: [{ name: 'a' }, { name: 'a' }] }, 'Duplicate value'],
    [{ tier: 'c' }, 'spec.tier'],
    [{ weight: 0 }, 'spec.weight'],
    [{ link: '/a' }, 'spec.link'],
    [{ link: ['a'] }, 'spec.link'],
    [{ limits: { gpu: 1 } }, 'unknown field "spec.limits.gpu"'],
    [{ store: { type: 'Disk' } }, 'spec.store.size'],
    [{ store: { type: 'Disk', size: 1, bucket: {} } }, 'spec.store'],
    [{ resources: { limits: { cpu: 'much' } } }, 'spec.resources.limits.cpu'],
    [{ template: { spec: { containers: [{ name: 'a', imag: 'a' }] } } }, 'unknown field'],
    [{ template: { spec: { containers: [], hostNetwork: true } } }, 'is not allowed'],
  ];
  await Promise.all(refused.map(async ([spec, message]) => expect(await refusalOf(spec)).toContain(message)));
});

test('conditions, columns, scale and selectable fields work', async () => {
  const { kube, Site } = await installed({
    spec: type({ host: 'string', replicas: 'number.integer = 1', 'extra?': 'object' }),
    status: type({ 'replicas?': 'number.integer' }),
    conditions: true,
    scale: true,
    shortNames: ['st'],
    selectableFields: ['.spec.host'],
    columns: { Replicas: '.spec.replicas' },
  });
  const site = await kube.create(Site({ metadata, spec: { host: 'a', extra: { b: 1 } } }));
  expect(site.spec).toEqual({ host: 'a', replicas: 1, extra: { b: 1 } });
  expect((await failureOf(waitFor(kube, site, { until: 'ready', timeoutMs: 300 }))).name).toBe('TimeoutError');
  const { object } = await reconcileOnce(kube, { for: Site, namespace: kube.namespace, reconcile }, site);
  expect([object.status.observedGeneration, healthOf(object).state]).toEqual([1, 'ready']);

  await kube.patch(site, { subresource: 'scale', merge: { spec: { replicas: 3 } } });
  const [scaled] = (await kube.list(Site, { fieldSelector: 'spec.host=a' })).items;
  expect([scaled.spec.replicas, healthOf(scaled).state]).toEqual([3, 'progressing']);
  const { spec } = await kube.get(CustomResourceDefinition, { name: `sites.${Site.group}` });
  expect(spec.names.shortNames).toEqual(['st']);
  expect(spec.versions[0].additionalPrinterColumns.map((each) => `${each.name} ${each.type}`)).toEqual([
    'Ready string',
    'Replicas integer',
    'Age date',
  ]);
});

test('the server accepts several versions with a conversion webhook, and whole built-in kinds', async () => {
  const kube = await freshClient();
  const kinds = [CronJob, StatefulSet, Service, CustomResourceDefinition];
  const v1 = siteIn(kube, {
    deprecated: 'use v2',
    scope: 'Cluster',
    spec: z.object({ host: z.string().describe('Its name.') }),
  });
  const v2 = siteIn(kube, {
    version: 'v2',
    scope: 'Cluster',
    spec: z.object(Object.fromEntries(kinds.map(({ kind }) => [kind, z.unknown()]))),
    fields: Object.fromEntries(kinds.map((each) => [`spec.${each.kind}`, { embed: fieldOf(each) }])),
  });
  const conversion = { service: { namespace: 'shop', name: 'hooks', path: '/convert' } };
  const crd = definitionOf([v1, v2], { storage: 'v2', conversion, annotations: { a: 'b' } });
  expect(await kube.create(crd, { dryRun: true, fieldValidation: 'Strict' })).toMatchObject({
    metadata: { annotations: { a: 'b' } },
    spec: {
      scope: 'Cluster',
      conversion: { strategy: 'Webhook', webhook: { clientConfig: conversion } },
      versions: [
        { name: 'v1', storage: false, deprecationWarning: 'use v2' },
        { name: 'v2', storage: true },
      ],
    },
  });
  const { required, properties } = crd.spec.versions[0].schema.openAPIV3Schema;
  expect([required, properties.spec.properties.host.description]).toEqual([['spec'], 'Its name.']);
  expect(() => fieldOf(Pod, 'spec.container')).toThrow('did you mean "containers"?');
  expect(() => fieldOf(v1)).toThrow('is not a built-in kind');
});

test('a time in UTC is judged as Zod does, and refused with a pattern that can be read', async () => {
  const at = z.iso.datetime();
  const { dryRun, refusalOf } = await installed({ spec: z.object({ at }) });
  const days = ['2024-02-29', '2023-02-29', '2024-04-31', '2024-13-01', '0000-01-01'].map((day) => `${day}T00:00:00Z`);
  const times = ['T23:59:59.123Z', 'T24:00:00Z', 'T00:60:00Z', 'T00:00:60Z', 't00:00:00z', 'T00:00:00'];
  for (const text of [...days, ...times.map((time) => `2024-01-01${time}`)])
    expect(await dryRun({ at: text }).then(Boolean, () => false), text).toBe(at.safeParse(text).success);
  expect((await refusalOf({ at: '2020-01-01T00:00:00+01:00' })).length).toBeLessThan(200);
});
