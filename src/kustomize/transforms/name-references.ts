import { errorAt, type MappingNode, type YamlNode } from '../../yaml/nodes.js';
import { visitPath } from '../field-spec.js';
import { type Gvk, type Identity, matchesGvk, NO_NAMESPACE } from '../identity.js';
import type { Resource } from '../resource.js';
import type { NameReference } from '../tables/name-references.js';
import { child, isNull, setText, stringNode, textOf } from '../tree.js';
import type { Transform } from './transform.js';

/** A resource as the target of references. Its identities are read once, since they no longer change. */
interface Target {
  resource: Resource;
  id: Identity;
  earlierIds: Identity[];
  originalNamespace: string;
}

/** Makes the fields that name another object follow it to its final name and namespace. */
export function followRenames(references: readonly NameReference[]): Transform {
  return (resources) => {
    const index = new TargetIndex(resources);
    const fieldsByKind = new Map<string, { kind: Gvk; path: string }[]>();
    for (const resource of resources) {
      const { originalId } = resource;
      const key = `${resource.apiVersion} ${originalId.kind}`;
      const fields =
        fieldsByKind.get(key) ??
        references.flatMap((kind) =>
          kind.fieldSpecs.filter((spec) => matchesGvk(spec, originalId)).map(({ path }) => ({ kind, path })),
        );
      fieldsByKind.set(key, fields);
      if (fields.length === 0) continue;
      const referrer = new Referrer(resource, index);
      for (const { kind, path } of fields)
        visitPath(resource, path, undefined, (field) => referrer.update(field, kind, path));
    }
  };
}

class TargetIndex {
  readonly byEarlierName = new Map<string, Target[]>();
  /** For each original namespace, one target from it in each current one. */
  readonly byOriginalNamespace = new Map<string, Map<string, Target>>();

  constructor(resources: readonly Resource[]) {
    for (const resource of resources) {
      const { id, earlierIds } = resource;
      const target = { resource, id, earlierIds, originalNamespace: (earlierIds[0] ?? id).namespace };
      for (const name of new Set(earlierIds.map((earlier) => earlier.name))) {
        if (this.byEarlierName.get(name)?.push(target) === undefined) this.byEarlierName.set(name, [target]);
      }
      const samples = this.byOriginalNamespace.get(target.originalNamespace) ?? new Map<string, Target>();
      this.byOriginalNamespace.set(
        target.originalNamespace,
        samples.set(`${id.namespace} ${resource.namespace}`, target),
      );
    }
  }
}

class Referrer {
  readonly #resource: Resource;
  readonly #index: TargetIndex;
  readonly #namespace: string;
  /** A RoleBinding reaches into the namespaces of its ServiceAccounts. */
  readonly #subjectNamespaces: Set<string>;

  constructor(resource: Resource, index: TargetIndex) {
    this.#resource = resource;
    this.#index = index;
    this.#namespace = resource.id.namespace;
    const subjects = resource.kind === 'RoleBinding' ? child(resource.node, 'subjects') : undefined;
    const accounts = (subjects?.type === 'sequence' ? subjects.items : []).filter(
      (subject) => textOf(child(subject, 'kind')) === 'ServiceAccount' && child(subject, 'namespace') !== undefined,
    );
    const blank = accounts.map((account) => child(account, 'namespace')!).find(isNull);
    if (blank !== undefined) throw errorAt(blank, `a subject of ${resource.toString()} has a blank namespace`);
    this.#subjectNamespaces = new Set(accounts.map((account) => textOf(child(account, 'namespace'))));
  }

  /** The field is a name, a mapping with a name and perhaps a namespace, or a list of either. */
  update(field: YamlNode, kind: Gvk, path: string): void {
    for (const item of field.type === 'sequence' ? field.items : [field]) {
      if (isNull(item)) continue;
      if (item.type === 'sequence') throw errorAt(item, `${path} should hold names, but holds a list of lists`);
      const target = this.#choose(item, this.#candidates(item, kind, path));
      if (target === undefined) continue;
      if (item.type === 'mapping') this.#point(item, target.resource);
      else if (item.text !== target.id.name) setText(item, target.id.name);
    }
  }

  #candidates(reference: YamlNode, kind: Gvk, path: string): Target[] {
    const name = reference.type === 'mapping' ? child(reference, 'name') : reference;
    if (name === undefined) throw errorAt(reference, `${path} is configured as a reference by name, but has no name`);
    const kinds = [kind, ...(path.endsWith('roleRef/name') ? this.#roleRefKind() : [])];
    const candidates = (this.#index.byEarlierName.get(textOf(name)) ?? []).filter(
      (target) =>
        kinds.every((each) => target.earlierIds.some((id) => matchesGvk(each, id))) &&
        (this.#sharesScope(target) || (target.id.kind === 'ServiceAccount' && this.#sees(target))),
    );

    const written = child(reference, 'namespace');
    if (written === undefined || candidates.length === 0) return candidates;
    // A namespace in a reference is an original one if anything in sight started there, and otherwise a current one.
    const namespace = textOf(written);
    const isOriginal = [...(this.#index.byOriginalNamespace.get(namespace)?.values() ?? [])].some((each) =>
      this.#sees(each),
    );
    return candidates.filter((target) => namespace === (isOriginal ? target.originalNamespace : target.id.namespace));
  }

  /** Of several that had the name, the one that went through the same prefixes and suffixes as the referrer. */
  #choose(reference: YamlNode, candidates: Target[]): Target | undefined {
    let left = candidates;
    for (const allowNone of [true, false]) {
      if (left.length <= 1) break;
      left = left.filter(({ resource }) =>
        (['prefixes', 'suffixes'] as const).every((side) => endAlike(resource[side], this.#resource[side], allowNone)),
      );
    }
    const outcomes = new Set(
      left.map(({ resource }) => `${resource.name} ${reference.type === 'mapping' ? resource.namespace : ''}`),
    );
    if (outcomes.size <= 1) return left[0];
    throw errorAt(
      reference,
      `this reference in ${this.#resource.toString()} could mean ${left.map(({ resource }) => resource.toString()).join(' or ')}`,
    );
  }

  #point(reference: MappingNode, { name, namespace }: Resource): void {
    for (const [key, text] of Object.entries({ name, namespace })) {
      const field = reference.entries.get(key);
      if (text === '') continue;
      if (field?.type === 'scalar') setText(field, text);
      else reference.entries.set(key, stringNode(text, reference));
    }
  }

  #roleRefKind(): Gvk[] {
    const roleRef = child(this.#resource.node, 'roleRef');
    const [group, kind] = [child(roleRef, 'apiGroup'), child(roleRef, 'kind')];
    return group === undefined || kind === undefined ? [] : [{ group: textOf(group), version: '', kind: textOf(kind) }];
  }

  #sharesScope({ id }: Target): boolean {
    return this.#namespace === NO_NAMESPACE || id.namespace === NO_NAMESPACE || id.namespace === this.#namespace;
  }

  #sees(target: Target): boolean {
    return this.#sharesScope(target) || this.#subjectNamespaces.has(target.resource.namespace);
  }
}

/** Whether the shorter list is the end of the longer. If only one is empty, `allowNone` decides. */
function endAlike(a: readonly string[], b: readonly string[], allowNone: boolean): boolean {
  const shared = Math.min(a.length, b.length);
  if (shared === 0) return allowNone || a.length === b.length;
  return a.slice(-shared).every((affix, index) => affix === b[b.length - shared + index]);
}
