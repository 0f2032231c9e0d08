// kustomize updates a reference only in a field that its `nameReference` table lists, and only within one namespace. Any
// other reference keeps the old name of a ConfigMap or a Secret that has got a hash, a prefix or a suffix.
import { addToGroup } from '../../core/json/data.js';
import { writesTo } from '../blame/trace.js';
import { isSamePlace } from '../resource/history.js';
import { matchesGvk } from '../resource/resource-id.js';
import type { Resource } from '../resource/resource.js';
import { child, textOf } from '../resource/tree.js';
import type { NameReference } from '../tables/name-references.js';
import { type Mention, mentionFinder, namesKindOf } from './find-references.js';
import { adviseDistinctName, statedKindOf } from './mixed-kinds.js';
import type { Loss, Suspicions } from './suspicions.js';

/** How many objects of one name are tried for a reference, which keeps the search linear. They are mostly alike. */
const MAX_NAMESAKES = 32;

/** The objects that have or had one name, by their namespace as written. There are many if tenants share a base. */
type ByNamespace = Map<string, Resource[]>;

type NameIndexes = Record<'former' | 'current', Map<string, ByNamespace>>;

/** The kinds whose written objects are followed too, and not only their generated ones. */
const KINDS = new Set(['ConfigMap', 'Secret']);

/** Finds the references that name an object by a name that it no longer has. */
export function staleReferences(
  output: readonly Resource[],
  nameReferences: readonly NameReference[],
  { generatedNames }: Suspicions,
): Loss[] {
  const referents = output.filter((each) => generatedNames.has(each) || KINDS.has(each.kind));
  const former = new Set<string>();
  for (const resource of referents) {
    const { name } = resource;
    const names = resource.allNames.add(generatedNames.get(resource) ?? name);
    names.forEach((each) => each === name || former.add(each));
  }
  if (former.size === 0) return [];

  const mentionsIn = mentionFinder(former);
  const losses: Loss[] = [];
  let index: NameIndexes | undefined;
  const mentioning = output.map((referrer) => ({ referrer, mentions: mentionsIn(referrer) }));
  // One `nameReference` would update all the mentions with one key, whichever kinds they state.
  const keyOf = ({ keys, node }: Mention, { kind }: Resource): string => JSON.stringify([kind, keys, node.text]);
  const statedKinds = new Map<string, Set<string>>();
  for (const { referrer, mentions } of mentioning) {
    for (const mention of mentions.filter(({ keys }) => keys.at(-1) === 'name')) {
      const key = keyOf(mention, referrer);
      statedKinds.set(key, (statedKinds.get(key) ?? new Set()).add(statedKindOf(mention.parent)));
    }
  }
  for (const { referrer, mentions } of mentioning) {
    for (const mention of mentions) {
      index ??= indexNames(referents, generatedNames);
      const { text } = mention.node;
      const namespace = namespaceOf(mention, referrer);
      const isMeant = (each: Resource): boolean =>
        each !== referrer && (namesKindOf(mention, each) ?? isCopiedFrom(mention, each));
      const referent = findWithin(index.former.get(text), namespace, isMeant);
      if (
        referent !== undefined &&
        !findWithin(index.current.get(text), namespace, ({ kind }) => kind === referent.kind)
      )
        losses.push(lossOf(mention, referrer, referent, nameReferences, statedKinds.get(keyOf(mention, referrer))));
    }
  }
  return losses;
}

function indexNames(referents: readonly Resource[], generatedNames: Suspicions['generatedNames']): NameIndexes {
  const indexes: NameIndexes = { former: new Map(), current: new Map() };
  for (const resource of referents) {
    const { name } = resource;
    for (const each of resource.allNames.add(generatedNames.get(resource) ?? name)) {
      const index = each === name ? indexes.current : indexes.former;
      const byNamespace = index.get(each) ?? new Map<string, Resource[]>();
      index.set(each, byNamespace);
      addToGroup(byNamespace, resource.namespace, resource);
    }
  }
  return indexes;
}

/** The namespace that a reference points into. It is empty if that is only settled when the objects are applied. */
function namespaceOf({ keys, parent }: Mention, referrer: Resource): string {
  const key = keys.at(-1)!;
  const written = child(parent, `${key.replace(/Name$/, '')}Namespace`) ?? child(parent, 'namespace');
  return textOf(written) || referrer.namespace;
}

/** Finds an object that is in a namespace, or may be once it is applied. */
function findWithin(
  objects: ByNamespace | undefined,
  namespace: string,
  isWanted: (resource: Resource) => boolean,
): Resource | undefined {
  const groups = [objects?.get(namespace), objects?.get('')];
  let tried = 0;
  for (const group of namespace === '' ? [groups, objects?.values() ?? []] : [groups])
    for (const resources of group)
      for (const resource of resources ?? []) {
        if (isWanted(resource)) return resource;
        if (++tried === MAX_NAMESAKES) return undefined;
      }
  return undefined;
}

/** Whether a replacement copied the object's name here, which it does before the name gets its hash. */
function isCopiedFrom({ node, keys }: Mention, { metadata }: Resource): boolean {
  if (node.earlier === undefined || keys.includes('selector')) return false;
  const origin = writesTo(metadata.entries.get('name')!).at(-1)!;
  return writesTo(node).some((place) => isSamePlace(place, origin));
}

function lossOf(
  mention: Mention,
  referrer: Resource,
  referent: Resource,
  table: readonly NameReference[],
  statedKinds: Iterable<string> = [],
): Loss {
  const { node, keys } = mention;
  const path = keys.map((key) => key.replaceAll('/', '\\/')).join('/');
  const isListed = table.some(
    (reference) =>
      matchesGvk(reference, referent.id) &&
      reference.fieldSpecs.some(
        (spec) =>
          matchesGvk(spec, referrer.originalId) &&
          [path, path.replace(/\/name$/, '')].includes(spec.path.replaceAll('[]', '')),
      ),
  );
  const isApart = !referrer.isClusterScoped && referrer.id.namespace !== referent.id.namespace;
  const otherKind = [...statedKinds].find((kind) => kind !== '' && kind !== referent.kind);
  const steps = [
    ...(otherKind === undefined || isListed ? [] : [adviseDistinctName(referent, otherKind)]),
    ...(referent.allNames.has(node.text) ? [] : ['rename it under "patches", since references follow no other rename']),
    ...(isApart ? [`give both objects the namespace ${referrer.namespace || referent.namespace}`] : []),
    ...(isListed
      ? []
      : [
          `list under "configurations" a file with "nameReference: [{kind: ${referent.kind}, fieldSpecs: [{kind: ${referrer.kind}, path: ${path}}]}]"`,
        ]),
  ];
  // No setting makes kustomize follow a reference into another namespace, or choose between namesakes.
  const isBeyondReach = steps.length === 0 || (isApart && namespaceOf(mention, referrer) !== referrer.namespace);
  const fixName = referent.needsHash ? 'set the generator\'s "disableNameSuffixHash", and ' : '';
  return {
    topic: 'reference',
    place: node,
    lost: `the ${referent.kind} ${node.text} is renamed to ${referent.name}, but this reference in ${referrer.toString()} is not updated`,
    mend: isBeyondReach ? `${fixName}write its final name here` : steps.join(', and '),
  };
}
