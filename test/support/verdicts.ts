// The assertion that `check` gives the verdict of a real API server.
import { expect, inject } from 'vitest';

import { apply } from '../../src/apply/apply.js';
import { check } from '../../src/check/check.js';
import { createClient } from '../../src/client/create-client.js';
import { inNewNamespace, serverVerdict } from './server-verdict.js';

export { inNewNamespace, serverVerdict };

let sharedClient;

/**
 * Asserts that the shared server and `check` agree. With a `path`, both refuse the object, and an error of `check` has
 * exactly that path. With `undefined`, both accept it. It gives the findings of `check`.
 *
 * `old` makes it an update; a cluster-scoped `old` is seen by other tests for a moment, so it must be harmless and have a
 * name of its own. `schemas` are CRDs, which are applied to the server and stay there.
 *
 * @example
 * test.each([
 *   ['a key with a space', named(ConfigMap, 'a', { data: { 'a b': '' } }), 'data[a b]'],
 *   ['no data', named(ConfigMap, 'a'), undefined],
 * ])('%s', (_, object, path) => expectVerdict(object, path));
 */
export async function expectVerdict(object, path: string | undefined, { old, schemas }: { old?; schemas? } = {}) {
  const kube = await (sharedClient ??= inNewNamespace(
    createClient({ kubeconfig: inject('kubeconfig'), onWarning: () => {} }),
  ));
  if (schemas !== undefined) await apply(kube, schemas);
  const { outcome, message } = await serverVerdict(kube, object, old);
  expect(outcome, `the server's verdict (${message})`).toBe(path === undefined ? 'accepted' : 'refused');

  const findings = await check([object], { schemas, against: old && [old] });
  const errors = findings.filter(({ severity }) => severity === 'error');
  if (path === undefined) expect(errors, 'the errors of check').toEqual([]);
  else expect(pathsOf(errors), `the paths of check's errors, where the server says: ${message}`).toContain(path);
  return findings;
}

const pathsOf = (findings) => findings.map(({ path }) => path);
