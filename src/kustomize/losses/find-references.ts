// Recognises a field that names a ConfigMap or a Secret, in a kind that kustomize may know nothing of. Only the field's
// key and its neighbours can tell, since a container or a Service may share the name.
import type { MappingNode, ScalarNode, YamlNode } from '../../yaml/nodes.js';
import type { Resource } from '../resource/resource.js';
import { child, textOf } from '../resource/tree.js';
import { itemsOf } from './named-items.js';

/** A scalar whose text is one of the names that were looked for. */
export interface Mention {
  node: ScalarNode;
  /** The keys that lead to it, as in a field spec, which has no indexes. */
  keys: string[];
  /** The nearest mapping around it. */
  parent: MappingNode;
}

/** Keys such as `secretName`, `existingSecret`, `configMapKeyRef`, `imagePullSecrets` and Istio's `credentialName`. */
const NAMES_A_KIND = /(config_?-?map|secret|credentials?(?=name))(?:[-_]?(?:key)?(?:name|ref|reference|selector))?s?$/i;
/** Charts shorten ConfigMap to a word of its own, as in `extraEnvVarsCM` and `cmName`. `scm` has no such word. */
const SHORT_FOR_CONFIG_MAP = /(?:(?:^|[-_])cm|[a-z\d]C[Mm])(?:[-_]?(?:[Nn]ame|[Rr]ef))?s?$/;
/** Nothing under these keys is a reference. Skipping a CRD's schema also leaves it unparsed. */
const HOLDS_NO_REFERENCE = new Set([
  'labels',
  'matchLabels',
  'nodeSelector',
  'openAPIV3Schema',
  'status',
  'verbs',
  'apiGroups',
]);
const REFERS_TO_NOTHING = new Set([
  'ConfigMap',
  'Secret',
  'CustomResourceDefinition',
  'RoleBinding',
  'ClusterRoleBinding',
]);

/**
 * Makes a function that finds the scalars of an object whose text is one of `names`, other than the object's own name and
 * a ConfigMap's data. It runs over most of a build's output, so it allocates nothing until it finds one.
 */
export function mentionFinder(names: ReadonlySet<string>): (resource: Resource) => Mention[] {
  const keys: string[] = [];
  let mentions: Mention[] = [];
  let parent: MappingNode;
  const visitEntry = (node: YamlNode, key: string): void => {
    if (node.type !== 'scalar' && HOLDS_NO_REFERENCE.has(key)) return;
    keys.push(key);
    visit(node);
    keys.pop();
  };
  const visit = (node: YamlNode): void => {
    if (node.type === 'scalar') {
      // A literal block is no name, and stays unread unless its text is asked for.
      if (node.style !== 'literal' && names.has(node.text) && mayRefer(node, keys.at(-1)!))
        mentions.push({ node, keys: [...keys], parent });
    } else if (node.type === 'sequence') {
      node.items.forEach(visit);
    } else {
      const outer = parent;
      parent = node;
      node.entries.forEach(visitEntry);
      parent = outer;
    }
  };
  const visitTop = (node: YamlNode, key: string): void => {
    if (key !== 'metadata') return visitEntry(node, key);
    const annotations = child(node, 'annotations');
    keys.push(key);
    if (annotations !== undefined) visitEntry(annotations, 'annotations');
    keys.pop();
  };
  return ({ node, kind }) => {
    mentions = [];
    parent = node;
    if (!REFERS_TO_NOTHING.has(kind)) node.entries.forEach(visitTop);
    return mentions;
  };
}

/** Whether a scalar's key could make it a reference, or the build has written it and so may have copied a name. */
function mayRefer({ earlier }: ScalarNode, key: string): boolean {
  return earlier !== undefined || key === 'name' || key === 'resourceNames' || kindIn(key) !== undefined;
}

/** Whether the keys around a mention say that it names `referent`'s kind. `undefined` means that they do not tell. */
export function namesKindOf({ keys, parent }: Mention, referent: Resource): boolean | undefined {
  const key = keys.at(-1)!;
  if (key === 'resourceNames')
    return itemsOf(child(parent, 'resources')).some((each) => textOf(each) === `${referent.kind.toLowerCase()}s`);
  if (key !== 'name') return isKindIn(key, referent);

  const kind = textOf(child(parent, 'kind'));
  const group = textOf(child(parent, 'group') ?? child(parent, 'apiGroup'));
  if (kind !== '') return kind === referent.kind && (group === '' || group === 'core' || group === referent.id.group);
  // In `{name: tls, secretName: web-tls}`, the name is the item's own.
  if ([...parent.entries.keys()].some((each) => kindIn(each) !== undefined)) return false;
  const outer = keys.at(-2) ?? '';
  // The Gateway API's references are to Secrets unless they name a kind.
  if (outer === 'certificateRefs') return referent.kind === 'Secret';
  return isKindIn(outer, referent) ?? selectsKeyOf(parent, referent);
}

function isKindIn(key: string, { kind }: Resource): boolean | undefined {
  const named = kindIn(key);
  return named === undefined ? undefined : named === kind;
}

function kindIn(key: string): 'ConfigMap' | 'Secret' | undefined {
  const word = NAMES_A_KIND.exec(key)?.[1];
  if (word === undefined) return SHORT_FOR_CONFIG_MAP.test(key) ? 'ConfigMap' : undefined;
  return /^config/i.test(word) ? 'ConfigMap' : 'Secret';
}

/** Whether a mapping is a key selector, such as `password: {name: db, key: password}`, for a key that `referent` has. */
function selectsKeyOf(selector: MappingNode, { node }: Resource): boolean {
  const key = textOf(child(selector, 'key'));
  return (
    [...selector.entries.keys()].every((each) => ['name', 'key', 'optional', 'namespace'].includes(each)) &&
    ['data', 'stringData', 'binaryData'].some((field) => child(child(node, field), key) !== undefined)
  );
}
