import type { Kind } from '../../core/kind.js';
import type { KubeObject } from '../../core/object.js';
import { markNotWhole } from './not-whole.js';

/** An aggregated server that lacks this form sends whole objects. */
export const METADATA_LIST: string =
  'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json';

export const METADATA_EVENTS: string = METADATA_LIST.replace('List;', ';');

/** It gets its real kind, so that it can stand for its object. */
export function asMetadataOnly(
  { apiVersion, kind }: Kind<unknown, unknown>,
  { metadata }: Partial<KubeObject>,
): KubeObject {
  return markNotWhole({ apiVersion, kind, metadata: metadata! });
}
