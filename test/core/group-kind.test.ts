import { expect, test } from 'vitest';

import { formatGroupKind, groupKindOf, parseGroupKind } from '../../src/core/kind.js';

test.each([
  ['v1', '', 'Service', 'Service'],
  ['apps/v1', 'apps', 'Deployment', 'Deployment.apps'],
  ['networking.k8s.io/v1beta1', 'networking.k8s.io', 'Ingress', 'Ingress.networking.k8s.io'],
])('the key of a kind in %s has no version, and reads back', (apiVersion, group, kind, key) => {
  expect(groupKindOf({ apiVersion, kind })).toBe(key);
  expect(formatGroupKind({ group, kind })).toBe(key);
  expect(parseGroupKind(key)).toEqual({ group, kind });
});
