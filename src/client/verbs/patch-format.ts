import { KeelsonError } from '../../core/errors.js';
import type { Patch } from '../options.js';

export const PATCH_TYPES = {
  merge: 'application/merge-patch+json',
  strategic: 'application/strategic-merge-patch+json',
  json: 'application/json-patch+json',
} as const;

export function formatOf(patch: Patch): keyof typeof PATCH_TYPES {
  const [format, ...others] = (['merge', 'strategic', 'json'] as const).filter((each) => patch[each] !== undefined);
  if (format !== undefined && others.length === 0) return format;
  throw new KeelsonError('a patch needs exactly one of "merge", "strategic" and "json"');
}
