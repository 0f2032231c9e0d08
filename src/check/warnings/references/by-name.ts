// Resolves the references that name an object. Most inputs name objects that they do not hold, so a reference that finds
// nothing is reported only if the input holds an object that it evidently means.
import type { Field } from '../../field.js';
import { type InputObject, type Inventory, MAX_CANDIDATES } from './inventory.js';
import { reportDangling, inOtherNamespace } from './report.js';

export interface Reference {
  /** The field that holds the name. */
  name: Field;
  groupKind: string;
  /** The field that holds the namespace. If there is none, or it is empty, the referrer's own is meant. */
  namespace?: Field;
  /** The referrer works without the object. */
  isOptional?: boolean;
  /** Checks what the reference asks of the object, if the input holds it. */
  ifFound?: (object: InputObject) => void;
  /** Whether a namesake in another namespace has what the reference asks for, and so may be the object that it means. */
  fits?: (namesake: InputObject) => boolean;
  /** Looks for evidence of a mistake if the input does not hold the object. It returns whether it has reported one. */
  ifMissing?: (search: Search) => boolean;
}

/** What `ifMissing` may ask of the input. */
export interface Search {
  /** The object of another kind that has the reference's name, in its namespace. */
  namesake(groupKind: string): InputObject | undefined;
  /** Whether any reference has found this object. */
  isUsed(object: InputObject): boolean;
}

/** The annotations by which Reflector, kubernetes-replicator and Config Syncer copy an object into other namespaces. */
const COPYING_ANNOTATION = /reflector\.|replicator\.|kubed\./;

export function checkNamed(inventory: Inventory, referencesOf: (referrer: InputObject) => Iterable<Reference>): void {
  const promised = new Set(inventory.objects.flatMap(promisedSecret));
  const used = new Set<InputObject>();
  const missing: [Reference, namespace: string][] = [];
  for (const referrer of inventory.objects) {
    for (const reference of referencesOf(referrer)) {
      const { groupKind, name, isOptional } = reference;
      if (name.text === '') continue;
      const namespace = reference.namespace?.text || referrer.namespace;
      const found = find(inventory, groupKind, namespace, name.text);
      if (found !== undefined) used.add(found);
      // A controller adds its keys to a Secret that exists, so the input's own copy need not have them.
      if (isOptional === true || (groupKind === 'Secret' && promised.has(`${namespace} ${name.text}`))) continue;
      if (found === undefined) missing.push([reference, namespace]);
      else reference.ifFound?.(found);
    }
  }
  const withWorkloads = new Set(inventory.objects.flatMap(({ podSpec, namespace }) => (podSpec ? namespace : [])));
  const isIdle = (object: InputObject): boolean =>
    !used.has(object) &&
    object.namesBy(copyingAnnotations).size === 0 &&
    // A workload may read these through the API, with no reference to show for it.
    !(['ConfigMap', 'Secret'].includes(object.groupKind) && withWorkloads.has(object.namespace));
  for (const [reference, namespace] of missing) {
    const namesakes = inventory.namesakes(reference.groupKind, reference.name.text).slice(0, MAX_CANDIDATES);
    // An object with no namespace may yet be applied to the right one.
    if (namesakes.some((each) => namespace === '' || each.namespace === '')) continue;
    const search: Search = {
      namesake: (groupKind) => find(inventory, groupKind, namespace, reference.name.text),
      isUsed: (object) => used.has(object),
    };
    if (reference.ifMissing?.(search) === true) continue;
    // An object that nothing uses where it is was probably meant for this reference.
    const stray = namesakes.find((each) => isIdle(each) && reference.fits?.(each) !== false);
    if (stray !== undefined) reportNamespace(reference, stray, namespace);
  }
}

function find(inventory: Inventory, groupKind: string, namespace: string, name: string): InputObject | undefined {
  return groupKind.startsWith('ClusterRole.')
    ? inventory.namesakes(groupKind, name).at(-1)
    : inventory.find(groupKind, namespace, name);
}

/** The namespace and name of the Secret that a controller will make, or fill in, for a Certificate, an ExternalSecret or the like. */
function promisedSecret({ root, groupKind, namespace, name }: InputObject): string[] {
  if (!/^(?:Certificate|\w+Secret)\./.test(groupKind)) return [];
  return [`${namespace} ${root.at('spec', 'secretName').text || root.at('spec', 'target', 'name').text || name}`];
}

function copyingAnnotations({ root }: InputObject): string[] {
  return root
    .at('metadata', 'annotations')
    .parts.map(({ key }) => String(key))
    .filter((key) => COPYING_ANNOTATION.test(key));
}

export function reportNamespace({ name, namespace }: Reference, object: InputObject, wanted: string): void {
  reportDangling(namespace?.isEmpty === false ? namespace : name, inOtherNamespace(object, wanted));
}
