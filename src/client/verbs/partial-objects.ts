// Objects that lack some of their fields: `PartialObjectMetadata` from a metadata-only list or watch, and the results
// of an informer's `transform`. Writing one back with `create` or `replace` would erase the missing fields.
import { KeelsonError } from '../../core/errors.js';
import { checkKind, type Kind } from '../../core/kind.js';
import type { KubeObject } from '../../core/object.js';

const NOT_WHOLE = Symbol.for('keelson.notWhole');

/**
 * Marks an object as partial with a hidden property, so that `checkWhole` protects callers whom the type `NotWhole`
 * cannot.
 */
export function markNotWhole<Part extends object>(part: Part): Part {
  return Object.defineProperty(part, NOT_WHOLE, { value: true });
}

export function checkWhole<Given extends Kind<unknown, unknown>>(object: Given): Given {
  if (NOT_WHOLE in checkKind(object)) {
    throw new KeelsonError(
      `only the metadata or another part of this ${object.kind} was kept, so writing it would erase the rest`,
    );
  }
  return object;
}

/** The `Accept` header for a metadata-only list. An aggregated server that lacks this form sends whole objects. */
export const METADATA_LIST: string =
  'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json';

export const METADATA_EVENTS: string = METADATA_LIST.replace('List;', ';');

/** Gives a `PartialObjectMetadata` its real `apiVersion` and `kind`, so that it can name its object in a verb. */
export function asMetadataOnly(
  { apiVersion, kind }: Kind<unknown, unknown>,
  { metadata }: Partial<KubeObject>,
): KubeObject {
  return markNotWhole({ apiVersion, kind, metadata: metadata! });
}
