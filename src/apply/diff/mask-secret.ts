import { getOwn, isJsonObject, type Json, jsonEqual, type JsonObject } from '../../core/json/data.js';
import type { KubeObject } from '../../core/object.js';
import { MASK } from '../../core/redaction.js';
import { LAST_APPLIED } from '../client-side/last-applied.js';
import { isSecret, mappingIn } from '../client-side/string-data.js';

/** Other tools keep a copy of the object in an annotation too. */
const HOLDS_A_COPY = /"(?:data|stringData)"\s*:/;
/** Any other field is hidden, since a misspelt or misplaced `stringData` is one. */
const OPEN_FIELDS = new Set(['apiVersion', 'kind', 'metadata', 'type', 'immutable']);
const OPEN_METADATA = new Set(
  `name namespace generateName uid resourceVersion generation selfLink labels annotations finalizers ownerReferences
  managedFields creationTimestamp deletionTimestamp deletionGracePeriodSeconds`.split(/\s+/),
);

/** Hides a Secret's values as kubectl does, so that it still shows which of them differ from those of `other`. */
export function masked(object: KubeObject, other: KubeObject | undefined, side: 'before' | 'after'): KubeObject {
  if (!isSecret(object)) return object;
  const hide = (values: Json, others: JsonObject, isHidden = (_key: string, _value: Json): boolean => true): Json => {
    if (!isJsonObject(values)) return MASK;
    const entries = Object.entries(values).map(([key, value]) => {
      const differs = !jsonEqual(value, getOwn(others, key) ?? value);
      return [key, isHidden(key, value) ? `${MASK}${differs ? ` (${side})` : ''}` : value];
    });
    return Object.fromEntries(entries) as JsonObject;
  };
  const result = { ...object, metadata: { ...object.metadata } };
  for (const field of Object.keys(object).filter((key) => !OPEN_FIELDS.has(key))) {
    Object.assign(result, { [field]: hide(object[field] as Json, mappingIn(other ?? {}, field)) });
  }
  for (const field of Object.keys(object.metadata).filter((key) => !OPEN_METADATA.has(key))) {
    Object.assign(result.metadata, { [field]: MASK });
  }
  if (object.metadata.annotations !== undefined) {
    result.metadata.annotations = hide(
      object.metadata.annotations,
      other?.metadata.annotations ?? {},
      (key, value) => key === LAST_APPLIED || typeof value !== 'string' || HOLDS_A_COPY.test(value),
    ) as Record<string, string>;
  }
  return result;
}
