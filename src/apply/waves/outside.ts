// The objects that `depends-on` names, and that the input does not hold. Another deploy has made them.
import { isApiError } from '../../core/errors.js';
import { groupKindOf, type Kind } from '../../core/kind.js';
import type { KubeObject } from '../../core/object.js';
import { didYouMean } from '../../core/suggest.js';
import type { Applied } from '../run/applied.js';
import { type Item, liveItem } from '../run/items.js';
import type { RunContext } from '../run/run.js';
import { annotationError, DEPENDS_ON, referenceTo } from './annotations.js';
import type { OutsideDependency } from './plan.js';

/**
 * Reads each dependency, in the form that a wait takes. One that the cluster lacks is an error, since nothing in this
 * run would create it.
 */
export async function readOutside(
  { kube, signal, limit }: RunContext,
  dependencies: readonly OutsideDependency[],
  input: readonly Item[],
): Promise<Applied[]> {
  if (dependencies.length === 0) return [];
  const served = new Map((await kube.discover({ signal })).toReversed().map((kind) => [groupKindOf(kind), kind]));
  const distinct = new Map(dependencies.toReversed().map((dependency) => [dependency.text, dependency]));

  return limit.map(distinct.values(), async ({ text, groupKind, namespace, name, dependent }) => {
    const refusal = (problem: string): Error =>
      annotationError(dependent, DEPENDS_ON, `it depends on ${text}, which ${problem}`);
    const resource = served.get(groupKind);
    const kind: Kind | undefined = resource?.namespaced === (namespace !== undefined) ? resource : undefined;
    const live = await (kind &&
      kube.find<KubeObject>(kind, { name, namespace, signal }).catch((error: unknown) => {
        throw isApiError(error) ? refusal(`cannot be read: ${error.message}`) : error;
      }));
    if (live === undefined) {
      const references = input.map(({ target }) => referenceTo(target));
      // kustomize's `namespace` does not reach into the annotation, so the object is often there under another namespace.
      const moved = references.filter((each) => each.endsWith(`/${groupKind.split('.')[0]}/${name}`));
      const hint = moved.length === 1 ? `; did you mean "${moved[0]}"?` : didYouMean(text, references);
      throw refusal(`is neither in the input nor in the cluster${hint}`);
    }
    // The item has only the object's name, since this run has written no field that another writer could overtake.
    const item = liveItem({ apiVersion: live.apiVersion, kind: live.kind, metadata: live.metadata });
    return { item, before: live, outcome: { action: 'unchanged', object: live } };
  });
}
