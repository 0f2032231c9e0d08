import type { SelectOptions } from '../client/options.js';
import type { KubeObject } from '../core/object.js';

/** A change to one object. For `DELETED`, the object is its last known state. */
export interface WatchEvent<Read = KubeObject> {
  type: 'ADDED' | 'MODIFIED' | 'DELETED';
  object: Read;
}

/** What `watch` and `informer` take. */
export interface WatchOptions extends SelectOptions {
  /** When it aborts, the watching ends. */
  signal?: AbortSignal | undefined;
  /** Has the server send only each object's metadata. */
  metadataOnly?: boolean | undefined;
  /** Leaves out `metadata.managedFields`, often half of an object's memory. Such an object can still be replaced. */
  dropManagedFields?: boolean | undefined;
  /** How many objects each request asks for, where the server cannot stream a list. By default 500. */
  pageSize?: number | undefined;
  /** How long the first list may take, with all its tries. By default 120,000. */
  syncTimeoutMs?: number | undefined;
  /** A watch that is silent for this long is opened anew. By default 75,000, since bookmarks come once a minute. */
  maxSilenceMs?: number | undefined;
  /**
   * Told of each failure that does not end the watching. By default a refusal, or an exception from your own code,
   * becomes a process warning, and a broken connection is mended quietly.
   */
  onError?: ((error: Error) => unknown) | undefined;
}
