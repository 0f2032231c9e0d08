// Parts of the OpenAPI documents that an `openapi` field names.
import { splitApiVersion } from '../../../src/core/kind.js';

export const openapi = { path: 'schema.json' };
export const schemaFile = (definitions, paths = {}) => ({ 'schema.json': JSON.stringify({ definitions, paths }) });

export const ref = (name) => ({ $ref: `#/definitions/${name}` });
export const list = (rules = {}) => ({ type: 'array', items: { type: 'object' }, ...rules });

/** A list that merges by a key. */
export const named = (key, items = { type: 'object' }) =>
  list({ items, 'x-kubernetes-patch-strategy': 'merge', 'x-kubernetes-patch-merge-key': key });

/** The definition of a kind, which is given as `apiVersion kind`. */
export function definition(type, properties = {}) {
  const [apiVersion, kind] = type.split(' ');
  return { type: 'object', properties, 'x-kubernetes-group-version-kind': [{ ...splitApiVersion(apiVersion), kind }] };
}

export const POD_DEFINITIONS = {
  'io.k8s.api.core.v1.Pod': definition('v1 Pod', { spec: ref('io.k8s.api.core.v1.PodSpec') }),
  'io.k8s.api.core.v1.PodSpec': { properties: { containers: named('name') } },
};
