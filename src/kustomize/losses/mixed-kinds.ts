// kustomize's `nameReference` ignores a `kind` beside a name. In a list such as Flux's `valuesFrom`, the item
// `{kind: Secret, name: v}` therefore gets the new name of a ConfigMap that was called `v`.
import type { MappingNode } from '../../yaml/nodes.js';
import { historyOf } from '../resource/history.js';
import type { Resource } from '../resource/resource.js';
import { child, textOf } from '../resource/tree.js';
import type { Suspicions } from './suspicions.js';

/** The kind that a reference names beside its `name`, or `''`. */
export function statedKindOf(reference: MappingNode): string {
  const kind = textOf(child(reference, 'kind'));
  return /^[A-Z]\w*$/.test(kind) ? kind : '';
}

export function adviseDistinctName({ kind }: Resource, otherKind: string): string {
  return `give the ${kind} another name than the ${otherKind}, since "nameReference" ignores a reference's "kind"`;
}

/** Called before `reference`, which states another kind, gets the name of `referent`. */
export function suspectOtherKind(
  reference: MappingNode,
  referrer: Resource,
  referent: Resource,
  suspicions: Suspicions,
): void {
  const [kind, name] = [statedKindOf(reference), child(reference, 'name')!];
  const loss = {
    topic: 'reference',
    place: historyOf(name),
    lost: `this reference in ${referrer.toString()} is to the ${kind} ${textOf(name)}, but gets the name of the ${referent.kind} ${referent.name}`,
    mend: adviseDistinctName(referent, kind),
  };
  suspicions.about(referrer).add('object', { confirm: () => [loss] });
}
