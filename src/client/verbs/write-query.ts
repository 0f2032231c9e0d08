import type { RawRequest, WriteOptions } from '../options.js';

export function writeQuery({ dryRun, fieldManager, fieldValidation = 'Strict' }: WriteOptions): RawRequest['query'] {
  return { dryRun: dryRun ? 'All' : undefined, fieldManager, fieldValidation };
}
