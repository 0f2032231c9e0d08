// Selects objects by the manifests that name them, as `-f` and `-k` do for `get`, `wait`, `patch` and the like.
import { describeProblem } from '../apply/outcome.js';
import { placeItems } from '../apply/run/items.js';
import type { Client } from '../client/client.js';
import type { ResourceSelection } from '../client/verbs/read-each.js';
import { KeelsonError } from '../core/errors.js';
import { type ApplyInput, checkInput } from '../core/manifest-input.js';
import type { Manifests } from '../core/object.js';
import { checkOptions } from '../core/options.js';
import type { Selector } from '../core/selectors/selector.js';

/** What `selectManifests` takes. */
export interface SelectManifestsOptions {
  /** Keeps only the objects whose labels, as they are written, match. */
  labelSelector?: Selector | undefined;
  /** Accepts an object that has a `generateName` and no name, as `--local` does. */
  allowGenerateName?: boolean | undefined;
}

/** What `resolveManifests` takes. */
export interface ResolveManifestsOptions {
  /** The namespace of objects that name none, by default the client's. If it is given, an object in another is an error. */
  namespace?: string | undefined;
  signal?: AbortSignal | undefined;
}

/**
 * Checks that each object has a kind and a name, and gives copies of those that match, each with its source. It needs no
 * cluster, so the result is also what `--local` changes.
 *
 * @example
 * const { objects } = selectManifests(await readManifests('app/'), { labelSelector: 'tier=web' });
 */
export function selectManifests(
  input: ApplyInput,
  options: SelectManifestsOptions = {},
): Pick<Manifests, 'objects' | 'sources'> {
  checkOptions('selectManifests', options, ['labelSelector', 'allowGenerateName']);
  const given = checkInput(input, options.labelSelector, { takesGenerateName: options.allowGenerateName === true });
  return { objects: given.map(({ object }) => object), sources: given.flatMap(({ source }) => source ?? []) };
}

/**
 * Gives the selection that names the live copies of these objects. A kind that the server lacks is no error here, but a
 * refusal when the selection is read.
 *
 * @example
 * const live = await readSelection(kube, await resolveManifests(kube, await readManifests('app/')));
 */
export async function resolveManifests(
  kube: Client,
  input: ApplyInput,
  options: ResolveManifestsOptions = {},
): Promise<ResourceSelection> {
  checkOptions('resolveManifests', options, ['namespace', 'signal']);
  const { namespace, signal = kube.closed } = options;
  const isConfined = namespace !== undefined;
  const client = isConfined ? kube.with({ namespace }) : kube;
  const items = await placeItems(client, checkInput(input, undefined), { isConfined, signal });
  const named = items.map((item) => {
    if (item.refusal !== undefined) throw new KeelsonError(describeProblem(item, item.refusal.message));
    const { apiVersion, kind, metadata } = item.target;
    return { apiVersion, kind, metadata: { name: metadata.name, namespace: metadata.namespace } };
  });
  return { named, kinds: [] };
}
