import { isJsonObject, type Json, type JsonObject } from '../core/data.js';
import { KeelsonError } from '../core/errors.js';
import type { KubeObject, KubeObjectInput } from '../core/object.js';
import { parseJson } from '../core/parse-json.js';
import { stringifyGoJson } from '../core/stringify-json.js';

const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

/**
 * The object as kubectl would send it: in its namespace, or in none, and recording itself in the last-applied
 * annotation. That has kubectl's bytes, so neither tool sees a change after the other.
 */
export function withLastApplied(object: KubeObjectInput, namespace: string | undefined): KubeObjectInput {
  const { namespace: _given, annotations: given = null, ...metadata } = object.metadata as JsonObject;
  if (given !== null && !isJsonObject(given)) throw new KeelsonError('metadata.annotations must be a mapping');
  const annotations = Object.fromEntries(
    Object.entries(given ?? {})
      .filter(([key]) => key !== LAST_APPLIED)
      .map(([key, value]) => [key, value ?? '']),
  );
  const recorded = {
    ...object,
    metadata: { ...metadata, ...(namespace === undefined ? {} : { namespace }), annotations },
  };
  const record = `${stringifyGoJson(recorded)}\n`;
  return { ...recorded, metadata: { ...recorded.metadata, annotations: { ...annotations, [LAST_APPLIED]: record } } };
}

/** What was last applied to a live object, if anything was. */
export function lastAppliedTo(live: KubeObject): JsonObject | undefined {
  const record = live.metadata.annotations?.[LAST_APPLIED];
  if (record === undefined || record === '') return undefined;
  let original: Json;
  try {
    original = parseJson(record);
  } catch {
    original = null;
  }
  if (!isJsonObject(original)) throw new KeelsonError(`its ${LAST_APPLIED} annotation is not a JSON object; remove it`);
  return original;
}
