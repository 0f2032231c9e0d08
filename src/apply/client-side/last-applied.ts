import { KeelsonError } from '../../core/errors.js';
import { isJsonObject, type Json, type JsonObject, withoutNulls } from '../../core/json/data.js';
import { parseJson } from '../../core/json/parse-json.js';
import { stringifyGoJson } from '../../core/json/stringify-json.js';
import type { KubeObject, KubeObjectInput } from '../../core/object.js';

export const LAST_APPLIED: string = 'kubectl.kubernetes.io/last-applied-configuration';
export const CLIENT_SIDE_MANAGER: string = 'kubectl-client-side-apply';

/** The object as the last-applied annotation holds it: `annotations` is always there, and lacks that annotation itself. */
export function asRecorded(object: KubeObjectInput): KubeObjectInput {
  const given = (object.metadata.annotations as Json | undefined) ?? {};
  if (!isJsonObject(given)) throw new KeelsonError('metadata.annotations must be a mapping');
  const annotations = Object.entries(given)
    .filter(([key]) => key !== LAST_APPLIED)
    .map(([key, value]) => [key, (value ?? '') as string] as const);
  return { ...object, metadata: { ...object.metadata, annotations: Object.fromEntries(annotations) } };
}

/** Adds the last-applied annotation. It has kubectl's bytes, so neither tool sees a change after the other. */
export function withLastApplied(object: KubeObjectInput): KubeObjectInput {
  const recorded = asRecorded(object);
  const annotations = { ...recorded.metadata.annotations, [LAST_APPLIED]: `${stringifyGoJson(recorded)}\n` };
  return { ...recorded, metadata: { ...recorded.metadata, annotations } };
}

export function hasLastApplied(live: KubeObject | undefined): boolean {
  return Boolean(live?.metadata.annotations?.[LAST_APPLIED]);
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

/** The server refuses a new object that has a version, as one exported from another cluster does. */
export function asNew(object: KubeObjectInput): KubeObjectInput {
  const { resourceVersion: _version, ...metadata } = object.metadata;
  return withoutNulls({ ...object, metadata });
}
