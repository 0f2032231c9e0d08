// The schemas of one build, which kustomize holds in a global (kyaml's `openapi` package).
import { BUILT_IN_KINDS, type KindSchema } from '../tables/built-in-kinds.js';

/**
 * How far kustomize has got with its built-in schema, which it reads on demand. That decides what an `openapi` document
 * does to the built-in definitions.
 *
 * - `unread`: nothing has needed it. The document takes its place.
 * - `pending`: the scope of a custom kind has been asked for. It will be read after the document, and so wins.
 * - `read`: a strategic merge patch has run. The document is read over it, and so wins.
 */
export type BuiltInSchemaState = 'unread' | 'pending' | 'read';

/** Each kind's scope and merge rules, by `apiVersion kind`. The build's first `openapi` field changes them. */
export class KindSchemas {
  builtInState: BuiltInSchemaState = 'unread';
  /** Whether an `openapi` field has been met. Later ones are ignored. */
  isChosen = false;
  kinds: ReadonlyMap<string, KindSchema> = BUILT_IN_KINDS;

  get(key: string): KindSchema | undefined {
    return this.kinds.get(key);
  }

  isClusterScoped(key: string): boolean {
    const clusterScoped = this.kinds.get(key)?.clusterScoped;
    if (clusterScoped === undefined && this.builtInState === 'unread') this.builtInState = 'pending';
    return clusterScoped === true;
  }

  /** As `get`, for a patch that is being merged into an object of this kind. */
  forMerge(key: string): KindSchema | undefined {
    this.builtInState = 'read';
    return this.kinds.get(key);
  }
}
