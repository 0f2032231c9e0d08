import { checkOptionsOf } from '../../client/check-options.js';
import type { Client } from '../../client/client.js';
import type { MetadataOnly, NotWhole } from '../../client/derived-types.js';
import type { Target } from '../../client/requests/paths.js';
import type { Kind } from '../../core/kind.js';
import type { DeepReadonly, KubeObject, KubeObjectInput } from '../../core/object.js';
import { RunningInformer } from './running-informer.js';
import type { Informer, InformerOptions } from './types.js';

/** What an informer holds for what its `transform` gave. It may lack fields, so `replace` refuses it. */
export type Transformed<Kept> = Kept extends object ? DeepReadonly<Kept> & NotWhole : Kept;

/** The options that decide what an informer holds. Write them before `indexes`, whose types depend on them. */
export interface Shaping<Received, Only, Kept> {
  metadataOnly?: Only | undefined;
  /** Gives what to hold for an object, which it may change. If it throws, the cache keeps what it had for that object. */
  transform?: ((object: Received) => Kept) | undefined;
}

type Received<Read, Input, Only> = true extends Only ? MetadataOnly<Read, Input> : Read;
type Held<Given, Kept> = [Kept] extends [never] ? DeepReadonly<Given> : Transformed<Kept>;

/**
 * Starts a cache of the selected objects, and resolves once it is full. An unknown or forbidden kind rejects; later
 * failures go to `onError`, and it tries again.
 *
 * @example
 * const pods = await informer(kube, Pod, { allNamespaces: true, dropManagedFields: true, signal });
 * pods.subscribe(({ type, object }) => console.log(type, object.metadata.name));
 */
export function informer<
  Read = KubeObject,
  Input = KubeObjectInput,
  Only extends boolean = false,
  Kept = never,
  IndexName extends string = never,
>(
  kube: Client,
  kind: Kind<Read, Input>,
  options?: Shaping<NoInfer<Received<Read, Input, Only>>, Only, Kept> &
    InformerOptions<NoInfer<Held<Received<Read, Input, Only>, Kept>>, IndexName>,
): Promise<Informer<Held<Received<Read, Input, Only>, Kept>, IndexName>>;
export async function informer(kube: Client, target: Target, options: object = {}): Promise<Informer<unknown>> {
  checkOptionsOf('informer', options);
  return RunningInformer.start(kube, target, options);
}
