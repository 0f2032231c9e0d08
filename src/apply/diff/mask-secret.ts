import { isJsonObject, type Json, jsonEqual, type JsonObject } from '../../core/json/data.js';
import { valueAt } from '../../core/json/field-path.js';
import type { KubeObject } from '../../core/object.js';
import { isSecret, isSecretField, MASK } from '../../core/redaction.js';

/** Hides a Secret's values as kubectl does, so that it still shows which of them differ from those of `other`. */
export function masked(object: KubeObject, other: KubeObject | undefined, side: 'before' | 'after'): KubeObject {
  if (!isSecret(object)) return object;
  const maskAt = (...path: string[]): string => {
    const counterpart = valueAt(other, path);
    return counterpart === undefined || jsonEqual(valueAt(object, path), counterpart) ? MASK : `${MASK} (${side})`;
  };
  const hide = (path: string[], isHidden = (_key: string, _value: Json): boolean => true): Json => {
    const values = valueAt(object, path);
    if (!isJsonObject(values)) return maskAt(...path);
    const entries = Object.entries(values).map(([key, value]) => [
      key,
      isHidden(key, value) ? maskAt(...path, key) : value,
    ]);
    return Object.fromEntries(entries) as JsonObject;
  };
  const result = { ...object, metadata: { ...object.metadata } };
  for (const field of Object.keys(object).filter((key) => isSecretField([key]))) {
    Object.assign(result, { [field]: hide([field]) });
  }
  for (const field of Object.keys(object.metadata).filter((key) => isSecretField(['metadata', key]))) {
    Object.assign(result.metadata, { [field]: maskAt('metadata', field) });
  }
  if (object.metadata.annotations !== undefined) {
    result.metadata.annotations = hide(['metadata', 'annotations'], (key, value) =>
      isSecretField(['metadata', 'annotations', key], value),
    ) as Record<string, string>;
  }
  return result;
}
