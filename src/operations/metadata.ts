// `kubectl label` and `kubectl annotate`.
import { KeelsonError } from '../core/errors.js';
import { getOwn } from '../core/json/data.js';
import { qualifiedName } from '../core/kind.js';
import { isLabelKey, isLabelValue } from '../core/names.js';
import type { ReadonlyInput } from '../core/object.js';
import { checkOptions } from '../core/options.js';

/** Labels or annotations to set. `null` removes one. */
export type PairChanges = Record<string, string | null>;

/** What `metadataPatch` takes. */
export interface MetadataChanges {
  labels?: Readonly<PairChanges> | undefined;
  annotations?: Readonly<PairChanges> | undefined;
  /** With `false`, a key that has another value is an error. */
  overwrite?: boolean | undefined;
}

/**
 * The merge patch that changes an object's labels and annotations. It holds only what differs.
 *
 * @example
 * await kube.patch(web, { merge: metadataPatch(web, { labels: { tier: 'web', canary: null }, overwrite: false }) });
 */
export function metadataPatch(
  object: ReadonlyInput,
  changes: MetadataChanges,
): { metadata: { labels?: PairChanges; annotations?: PairChanges } } {
  checkMetadataChanges(changes);
  const metadata: { labels?: PairChanges; annotations?: PairChanges } = {};
  for (const field of ['labels', 'annotations'] as const) {
    const held = (key: string): string | null => getOwn(object.metadata[field] ?? {}, key) ?? null;
    const differing = Object.entries(changes[field] ?? {}).filter(([key, value]) => held(key) !== value);
    const [taken] = differing.find(([key, value]) => value !== null && held(key) !== null) ?? [];
    if (taken !== undefined && changes.overwrite === false) {
      const problem = `already has another value for the ${field.slice(0, -1)} "${taken}", and overwrite is off`;
      throw new KeelsonError(`${qualifiedName(object)} ${problem}`);
    }
    if (differing.length > 0) metadata[field] = Object.fromEntries(differing);
  }
  return { metadata };
}

/** Validates the keys and values alone, so that a caller can refuse them before it reads any object. */
export function checkMetadataChanges(changes: MetadataChanges): void {
  checkOptions('metadataPatch', changes, ['labels', 'annotations', 'overwrite']);
  const [unset] =
    Object.entries(changes.annotations ?? {}).find(([, value]) => value !== null && typeof value !== 'string') ?? [];
  if (unset !== undefined)
    throw new KeelsonError(`the annotation ${JSON.stringify(unset)} must be a string, or null to remove it`);
  const rule = 'takes up to 63 letters, digits, "-", "_" and ".", with a letter or digit at each end';
  for (const [key, value] of Object.entries(changes.labels ?? {})) {
    if (value === null) continue;
    if (!isLabelKey(key))
      throw new KeelsonError(`${JSON.stringify(key)} is no label key: after any domain and "/", one ${rule}`);
    if (!isLabelValue(value)) throw new KeelsonError(`${JSON.stringify(value)} is no label value: one ${rule}`);
  }
}
