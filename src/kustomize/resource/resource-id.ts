// How a build tells its objects apart: kustomize's `resid.Gvk` and `resid.ResId`.
/** Group, version and kind. In a pattern, an empty part matches any. */
export interface Gvk {
  readonly group: string;
  readonly version: string;
  readonly kind: string;
}

/** The id of a resource. No two resources of a build may have the same one. */
export interface ResourceId extends Gvk {
  readonly name: string;
  /** `default` where none is written, and `NO_NAMESPACE` for a cluster-scoped kind. */
  readonly namespace: string;
}

/** kustomize's placeholder for the namespace of a cluster-scoped object. A selector's pattern can match it. */
export const NO_NAMESPACE: string = '_non_namespaceable_';

/** Parses the short form used in `tables/`: `Kind`, or `group/version/Kind`, in which any part may be empty. */
export function gvkPattern(text: string): Gvk {
  const [kind = '', version = '', group = ''] = text.split('/').reverse();
  return { group, version, kind };
}

export function matchesGvk(pattern: Gvk, { group, version, kind }: Gvk): boolean {
  return (
    (pattern.kind === '' || pattern.kind === kind) &&
    (pattern.group === '' || pattern.group === group) &&
    (pattern.version === '' || pattern.version === version)
  );
}

export function sameGvk(a: Gvk, b: Gvk): boolean {
  return a.kind === b.kind && a.group === b.group && a.version === b.version;
}

export function sameId(a: ResourceId, b: ResourceId): boolean {
  return a.name === b.name && a.namespace === b.namespace && sameGvk(a, b);
}

export function idKey({ group, version, kind, namespace, name }: ResourceId): string {
  return `${group}\0${version}\0${kind}\0${namespace}\0${name}`;
}

/** An id as messages show it, such as `apps/v1 Deployment shop/web`. */
export function describeId({ group, version, kind, namespace, name }: ResourceId): string {
  const apiVersion = group === '' ? version : `${group}/${version}`;
  const place = ['', 'default', NO_NAMESPACE].includes(namespace) ? name : `${namespace}/${name}`;
  return [apiVersion, kind, place].filter((part) => part !== '').join(' ');
}
