/** Group, version and kind. In a pattern, an empty part matches any. */
export interface Gvk {
  readonly group: string;
  readonly version: string;
  readonly kind: string;
}

/** What makes an object of a build distinct. */
export interface ResourceId extends Gvk {
  readonly name: string;
  /** `default` where none is written, and `NO_NAMESPACE` for a cluster-scoped kind. */
  readonly namespace: string;
}

/** kustomize's own word for it, which a selector's pattern can match. */
export const NO_NAMESPACE: string = '_non_namespaceable_';

/** Reads the tables' short form: `Kind`, or `group/version/Kind` with any part left empty. */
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

/** For messages, such as `apps/v1 Deployment shop/web`. */
export function describeId({ group, version, kind, namespace, name }: ResourceId): string {
  const apiVersion = group === '' ? version : `${group}/${version}`;
  const place = ['', 'default', NO_NAMESPACE].includes(namespace) ? name : `${namespace}/${name}`;
  return [apiVersion, kind, place].filter((part) => part !== '').join(' ');
}
