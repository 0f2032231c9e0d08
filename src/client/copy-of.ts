import { toJson } from '../core/json/to-json.js';
import type { KubeObject } from '../core/object.js';
import type { ObjectRef } from './client.js';
import type { Whole } from './derived-types.js';
import { checkWhole } from './verbs/partial-objects.js';

/** A copy that can be changed, of an object that was read or cached. */
export function copyOf<Read = KubeObject>(
  object: ObjectRef<Read, unknown> & { readonly metadata: { readonly uid: string } } & Whole,
): Read {
  return toJson(checkWhole(object)) as Read;
}
