import { getOwn, isJsonObject, type Json, jsonEqual, type JsonObject } from '../../core/json/data.js';
import type { KubeObject } from '../../core/object.js';
import { isSecretField, MASK } from '../../core/redaction.js';
import { isSecret, mappingIn } from '../client-side/string-data.js';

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
  for (const field of Object.keys(object).filter((key) => isSecretField([key]))) {
    Object.assign(result, { [field]: hide(object[field] as Json, mappingIn(other ?? {}, field)) });
  }
  for (const field of Object.keys(object.metadata).filter((key) => isSecretField(['metadata', key]))) {
    Object.assign(result.metadata, { [field]: MASK });
  }
  if (object.metadata.annotations !== undefined) {
    result.metadata.annotations = hide(object.metadata.annotations, other?.metadata.annotations ?? {}, (key, value) =>
      isSecretField(['metadata', 'annotations', key], value),
    ) as Record<string, string>;
  }
  return result;
}
