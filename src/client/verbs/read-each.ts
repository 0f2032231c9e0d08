// Reads a selection of named objects and whole kinds, several at once, for `readSelection`, `getTables` and `waitForEach`.
import pLimit from 'p-limit';

import { type ApiError, isApiError, isUnknownKindError, type UnknownKindError } from '../../core/errors.js';
import type { Kind } from '../../core/kind.js';
import type { KubeObjectInput } from '../../core/object.js';
import type { ApiResource } from '../client.js';

/** What is to be read: single objects, and kinds to list. */
export interface ResourceSelection<Listed extends Kind = ApiResource> {
  /** Each needs only its `apiVersion`, `kind` and name, and a namespace unless that is the client's. */
  named: readonly KubeObjectInput[];
  kinds: readonly Listed[];
}

/** The server's answer that one object or kind cannot be read. It says nothing about the others. */
export type Refusal = ApiError | UnknownKindError;

interface Readers<Listed, Found> {
  get: (target: KubeObjectInput) => Promise<Found>;
  list: (kind: Listed) => Promise<Found>;
}

const CONCURRENT_READS = 8;

export function isRefusal(error: unknown): error is Refusal {
  return isApiError(error) || isUnknownKindError(error);
}

/**
 * Calls `get` for each named object and then `list` for each kind, and gives the results in that order. Any failure
 * but a refusal, such as a network error, is thrown, and the reads that have not started are dropped.
 */
export async function readEach<Listed extends Kind, Found>(
  { named, kinds }: ResourceSelection<Listed>,
  { get, list }: Readers<Listed, Found>,
): Promise<({ found: Found } | { refusal: Refusal })[]> {
  const reads = [...named.map((target) => () => get(target)), ...kinds.map((kind) => () => list(kind))];
  const limit = pLimit(CONCURRENT_READS);
  return limit.map(reads, async (read) => {
    try {
      return { found: await read() };
    } catch (error) {
      if (isRefusal(error)) return { refusal: error };
      limit.clearQueue();
      throw error;
    }
  });
}
