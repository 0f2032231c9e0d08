import { groupKindOf } from '../../../core/kind.js';
import type { KubeObjectInput } from '../../../core/object.js';

/** Where the members of an ApplySet may be. A kind is written `Deployment.apps`, or `Service`. */
export interface SetScope {
  kinds: string[];
  namespaces: string[];
}

export function scopeOf(members: readonly KubeObjectInput[]): SetScope {
  return {
    kinds: sortedSet(members.map(groupKindOf)),
    namespaces: sortedSet(members.map(({ metadata }) => metadata.namespace)),
  };
}

export function unionOf(a: SetScope, b: SetScope): SetScope {
  return { kinds: sortedSet([...a.kinds, ...b.kinds]), namespaces: sortedSet([...a.namespaces, ...b.namespaces]) };
}

export function covers(outer: SetScope, inner: SetScope): boolean {
  const { kinds, namespaces } = unionOf(outer, inner);
  return kinds.length === outer.kinds.length && namespaces.length === outer.namespaces.length;
}

/** Sorts texts, and leaves out repeated and empty ones. */
export function sortedSet(texts: readonly (string | undefined)[]): string[] {
  return [...new Set(texts)].filter((text): text is string => Boolean(text)).sort();
}
