import { describe, expect, test } from 'vitest';

import { check } from '../../src/entry/check.js';
import { build } from '../../src/entry/kustomize.js';
import { builtInSchemaOf } from '../../src/schema/built-in.js';
import { freshClient } from '../support/cluster.js';
import { serverVerdict } from '../support/server-verdict.js';
import { realBuilds } from './real-builds.js';
import { lacks } from './requirements.js';

/** Each distinct object of the real builds, with the errors that `check` finds in it within its build. */
async function checkedObjects() {
  const distinct = new Map();
  for (const { root, options } of realBuilds().filter(({ succeeds }) => succeeds)) {
    const built = await build(root, options);
    const errors = (await check(built)).filter(({ severity }) => severity === 'error');
    expect(errors.filter(({ object }) => object === undefined)).toEqual([]);
    for (const object of built.objects) {
      const { kind, metadata } = object;
      const own = errors.filter(
        ({ object: of }) => of.kind === kind && of.name === metadata.name && of.namespace === metadata.namespace,
      );
      distinct.set(JSON.stringify([object, own.length]), { root, object, errors: own });
    }
  }
  return [...distinct.values()];
}

describe.skipIf(lacks('shared'))('check on the real builds', { timeout: 900_000 }, () => {
  test('finds an error in exactly the objects that a server refuses', async () => {
    const kube = await freshClient({ onWarning: () => {} });
    const objects = await checkedObjects();
    expect(objects.some(({ errors }) => errors.length > 0)).toBe(true);
    for (const { root, object, errors } of objects) {
      const place = `${root}: ${object.kind} ${object.metadata.name}`;
      if (builtInSchemaOf(object) === undefined) {
        // The server has no CRDs, and so can confirm only that a kind is not served.
        expect(
          errors.filter(({ rule }) => rule !== 'removed-api'),
          place,
        ).toEqual([]);
        if (errors.length === 0) continue;
      }
      const { outcome, message } = await serverVerdict(kube, object);
      expect(errors.length > 0, `${place}: ${message}`).toBe(outcome === 'refused');
    }
  });
});
