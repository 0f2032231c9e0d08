// kustomize's name reference transformer (`nameref`). A referrer is an object with a field that names another object,
// as a Deployment names a ConfigMap. The candidates are the objects that had that name before they were renamed.
import { errorAt, type MappingNode, type Place, type YamlNode } from '../../yaml/nodes.js';
import { statedKindOf, suspectOtherKind } from '../losses/mixed-kinds.js';
import type { Suspicions } from '../losses/suspicions.js';
import { visitPath } from '../resource/field-spec.js';
import type { Transformer } from '../resource/resmap.js';
import { type Gvk, matchesGvk, NO_NAMESPACE } from '../resource/resource-id.js';
import type { Resource } from '../resource/resource.js';
import { child, isNull, setText, stringNode, textOf } from '../resource/tree.js';
import type { NameReference } from '../tables/name-references.js';
import { type Candidate, CandidateIndex } from './referral-candidates.js';

const SIDES = ['prefixes', 'suffixes'] as const;

/** Updates each field that names another object of the build to that object's final name and namespace. */
export function fixNameReferences(references: readonly NameReference[], suspicions: Suspicions): Transformer {
  return (resources) => {
    const index = new CandidateIndex(resources);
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
      const referrer = new Referrer(resource, index, suspicions);
      for (const { kind, path } of fields)
        visitPath(resource, path, undefined, (field, parent) => referrer.update(field, parent, kind, path));
    }
  };
}

class Referrer {
  readonly #resource: Resource;
  readonly #index: CandidateIndex;
  readonly #suspicions: Suspicions;
  readonly #namespace: string;
  /** For a RoleBinding, the namespaces of its ServiceAccount subjects, which it may refer to besides its own. */
  readonly #subjectNamespaces: Set<string>;

  constructor(resource: Resource, index: CandidateIndex, suspicions: Suspicions) {
    this.#suspicions = suspicions;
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

  /** Updates one field, which holds a name, a mapping with a name and perhaps a namespace, or a list of either. */
  update(field: YamlNode, parent: MappingNode, kind: Gvk, path: string): void {
    for (const item of field.type === 'sequence' ? field.items : [field]) {
      if (isNull(item)) continue;
      if (item.type === 'sequence') throw errorAt(item, `${path} should hold names, but holds a list of lists`);
      const candidate = this.#find(item, kind, path);
      if (candidate === undefined) continue;
      if (item.type === 'mapping') this.#checkKind(item, candidate);
      else if (item === child(parent, 'name')) this.#checkKind(parent, candidate);
      if (item.type === 'mapping') this.#point(item, candidate.resource);
      else if (item.text !== candidate.id.name) setText(item, candidate.id.name, causeOf(candidate.resource, 'name'));
    }
  }

  /** A reference that states another kind comes to no harm if an object of that kind has got the same new name. */
  #checkKind(reference: MappingNode, { id, resource }: Candidate): void {
    const [kind, name] = [statedKindOf(reference), textOf(child(reference, 'name'))];
    if (kind !== '' && kind !== id.kind && name !== id.name && !this.#index.has(kind, id.name))
      suspectOtherKind(reference, this.#resource, resource, this.#suspicions);
  }

  #find(reference: YamlNode, kind: Gvk, path: string): Candidate | undefined {
    const name = reference.type === 'mapping' ? child(reference, 'name') : reference;
    if (name === undefined) throw errorAt(reference, `${path} is configured as a reference by name, but has no name`);
    const sameName = this.#index.named(textOf(name), kind);
    let pool = sameName.all;
    if (pool.length === 0) return undefined;

    const kinds = path.endsWith('roleRef/name') ? this.#roleRefKind() : [];
    const written = child(reference, 'namespace');
    const namespace = textOf(written);
    // The reference's namespace is compared with the candidates' original namespaces if any object that the referrer
    // can reach started out in it. Otherwise it is compared with their current namespaces.
    const isOriginal = written !== undefined && this.#canReachAnyFrom(namespace);
    const fits = (candidate: Candidate): boolean =>
      kinds.every((each) => candidate.previousIds.some((id) => matchesGvk(each, id))) &&
      this.#canReach(candidate) &&
      (written === undefined || namespace === (isOriginal ? candidate.originalNamespace : candidate.id.namespace));

    if (written !== undefined)
      pool = sameName.narrow(pool, isOriginal ? 'originalNamespace' : 'namespace', () => [namespace]);
    if (this.#namespace !== NO_NAMESPACE) {
      pool = sameName.narrow(pool, 'namespace', () => [
        this.#namespace,
        NO_NAMESPACE,
        ...Array.from(this.#subjectNamespaces, (each) => each || 'default'),
      ]);
    }
    const first = pool.find(fits);
    if (first === pool.findLast(fits)) return first;
    for (const side of SIDES) {
      const outermost = this.#resource[side].at(-1);
      if (outermost !== undefined) pool = sameName.narrow(pool, side, () => [outermost, '']);
    }
    return this.#choose(reference, pool.filter(fits));
  }

  /** Among several candidates, picks the one that got the same prefixes and suffixes as the referrer. */
  #choose(reference: YamlNode, candidates: Candidate[]): Candidate | undefined {
    const alike = (candidates: Candidate[], allowNone: boolean): Candidate[] =>
      candidates.filter(({ resource }) =>
        SIDES.every((side) => endsMatch(resource[side], this.#resource[side], allowNone)),
      );
    let left = alike(candidates, true);
    if (left.length > 1) left = alike(left, false);
    const outcomes = new Set(
      left.map(({ resource }) => `${resource.name} ${reference.type === 'mapping' ? resource.namespace : ''}`),
    );
    if (outcomes.size <= 1) return left[0];
    throw errorAt(
      reference,
      `this reference in ${this.#resource.toString()} could mean ${left.map(({ resource }) => resource.toString()).join(' or ')}`,
    );
  }

  #point(reference: MappingNode, referent: Resource): void {
    for (const key of ['name', 'namespace'] as const) {
      const field = reference.entries.get(key);
      const text = referent[key];
      if (text === '') continue;
      if (field?.type === 'scalar') setText(field, text, field.text === text ? field : causeOf(referent, key));
      else reference.entries.set(key, stringNode(text, causeOf(referent, key)));
    }
  }

  #roleRefKind(): Gvk[] {
    const roleRef = child(this.#resource.node, 'roleRef');
    const [group, kind] = [child(roleRef, 'apiGroup'), child(roleRef, 'kind')];
    return group === undefined || kind === undefined ? [] : [{ group: textOf(group), version: '', kind: textOf(kind) }];
  }

  /**
   * Whether the referrer may refer to the candidate: one of them is cluster-scoped, they share a namespace, or the
   * candidate is a ServiceAccount in the namespace of a subject.
   */
  #canReach({ id, resource }: Candidate): boolean {
    return (
      this.#namespace === NO_NAMESPACE ||
      id.namespace === NO_NAMESPACE ||
      id.namespace === this.#namespace ||
      (id.kind === 'ServiceAccount' && this.#subjectNamespaces.has(resource.namespace))
    );
  }

  #canReachAnyFrom(originalNamespace: string): boolean {
    const move = this.#index.moves.get(originalNamespace);
    if (move === undefined) return false;
    if (this.#namespace === NO_NAMESPACE || move.current.has(NO_NAMESPACE) || move.current.has(this.#namespace))
      return true;
    const [fewer, more] = [move.written, this.#subjectNamespaces].sort((a, b) => a.size - b.size);
    return [...fewer!].some((each) => more!.has(each));
  }
}

/** An updated reference is placed at whatever last renamed the object that it names, and takes that name's history. */
function causeOf({ metadata }: Resource, field: 'name' | 'namespace'): Place {
  return metadata.entries.get(field) ?? metadata;
}

/** Whether the longer list ends with the shorter one. If just one list is empty, the answer is `allowNone`. */
function endsMatch(a: readonly string[], b: readonly string[], allowNone: boolean): boolean {
  const shared = Math.min(a.length, b.length);
  if (shared === 0) return allowNone || a.length === b.length;
  return a.slice(-shared).every((text, index) => text === b[b.length - shared + index]);
}
