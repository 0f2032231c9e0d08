// Decides whether an object that has a run's labels is that run's to delete. Labels alone prove nothing, since
// controllers copy them to what they make.
import { isJsonObject, type JsonObject } from '../../core/json/data.js';
import { splitApiVersion } from '../../core/kind.js';
import {
  controllerOf,
  type KubeObject,
  type KubeObjectInput,
  type ManagedFieldsEntry,
  type OwnerReference,
} from '../../core/object.js';
import { hasLastApplied, lastAppliedTo } from '../client-side/last-applied.js';
import { managersOf, ownedAt } from '../managed-fields.js';
import { type ApplySet, isSetParent, PART_OF } from './apply-set/apply-set.js';

/** Who is pruning: the ApplySet and the field manager that an object must have been applied by. */
export interface PruneIdentity {
  /** Without a set, the labels are those of a selector. */
  set: ApplySet | undefined;
  /** The run's own field manager, if it was given one. */
  fieldManager: string | undefined;
}

/** A `stranger` has only a copy of the labels. A `spared` object was applied as a member, and must stay all the same. */
export type Ownership = { is: 'member' } | { is: 'stranger' } | { is: 'spared'; reason: string };

/** The annotations by which Helm, Argo CD, Flux and cli-utils are told to keep an object, each with its setting. */
const KEEP_ANNOTATIONS = Object.entries({
  'helm.sh/resource-policy': 'keep',
  'argocd.argoproj.io/sync-options': 'Prune=false',
  'kustomize.toolkit.fluxcd.io/prune': 'disabled',
  'cli-utils.sigs.k8s.io/on-remove': 'keep',
});

const KUBECTL_MANAGER = /^kubectl(?:-client-side-apply|-create|-replace)?$/;

/** Groups that serve, or once served, objects which another group serves too. */
const ALIAS_GROUPS = ['extensions', 'events.k8s.io'];

/** Whether an object holds data that no manifest can bring back. */
export function isVolume({ apiVersion, kind }: KubeObjectInput): boolean {
  return apiVersion === 'v1' && (kind === 'PersistentVolumeClaim' || kind === 'PersistentVolume');
}

/** Operators apply their children as users do, so a volume or an owned object needs a field manager that is known to be ours. */
function needsKnownManager(object: KubeObjectInput): boolean {
  return isVolume(object) || object.metadata.ownerReferences !== undefined;
}

/** The field manager that the parent must record for these members, since a later run may use another. */
export function managersToRecord(targets: readonly KubeObjectInput[], fieldManager: string | undefined): string[] {
  const isUnusual = fieldManager !== undefined && !KUBECTL_MANAGER.test(fieldManager);
  return isUnusual && targets.some(needsKnownManager) ? [fieldManager] : [];
}

/** Judges an object that has the pruner's labels. */
export function ownershipOf(object: KubeObject, { set, fieldManager }: PruneIdentity): Ownership {
  const manifest = ownManifestOf(object);
  const appliers = set === undefined ? [] : managersOf(object).filter(appliedSetLabel);
  if (manifest === undefined && appliers.length === 0) return { is: 'stranger' };
  const isOurs = ({ manager = '' }: ManagedFieldsEntry): boolean =>
    KUBECTL_MANAGER.test(manager) || manager === fieldManager || set?.record.managers.includes(manager) === true;

  const controller = controllerOf(object);
  if (controller !== undefined && controller.uid !== set?.live?.metadata.uid) {
    const isInManifest = namesOwner(manifest, controller);
    const writers = (isInManifest ? managersOf(object) : appliers).filter((entry) => wroteOwner(entry, controller));
    // The annotation is not proof by itself: `kubectl create` rewrites a copied one, so that it describes the child.
    const isDeclared = writers.some(isOurs) || (isInManifest && writers.length === 0);
    // An operator applies the copied labels and its own reference together.
    const isChild = manifest === undefined && writers.length === appliers.length;
    const reason = `it is controlled by the ${controller.kind} ${controller.name}`;
    if (!isDeclared) return isChild ? { is: 'stranger' } : { is: 'spared', reason };
  } else if (manifest === undefined && !appliers.some(isOurs)) {
    const owners = object.metadata.ownerReferences ?? [];
    const isTied = owners.some((owner) => appliers.some((entry) => wroteOwner(entry, owner)));
    const reason = `only ${JSON.stringify(appliers[0]!.manager)} has applied it, which may be an operator`;
    if (isTied || isVolume(object)) return { is: 'spared', reason };
  }
  const reason = whyProtected(object, set);
  return reason === undefined ? { is: 'member' } : { is: 'spared', reason: `it ${reason}` };
}

/** Says why a run on `set` must not delete an object, member or not. The text follows "it", as in "it has the annotation". */
export function whyProtected(object: KubeObject, set: ApplySet | undefined): string | undefined {
  const keep = keepAnnotationOf(object);
  if (keep !== undefined) return `has the annotation ${keep}`;
  if (isSetParent(object) && set?.isParent(object) !== true) return 'is the parent of an ApplySet';
  const label = object.metadata.labels?.[PART_OF];
  const isInAnother = label !== undefined && label !== set?.memberLabels[PART_OF] && wasApplied(object);
  return isInAnother ? `is a member of ${set === undefined ? 'an' : 'another'} ApplySet` : undefined;
}

/** Whether a client has applied an object from a manifest. A copy of another object's labels or annotations does not count. */
export function wasApplied(object: KubeObject): boolean {
  return ownManifestOf(object) !== undefined || (!controllerOf(object) && managersOf(object).some(appliedSetLabel));
}

/** The annotation that asks for an object to be kept, as `key: setting`, if it has one. */
export function keepAnnotationOf({ metadata }: KubeObjectInput): string | undefined {
  // Helm and Flux ignore case and blanks, and Argo CD takes a list.
  const settingsOf = (key: string): string[] =>
    (metadata.annotations?.[key] ?? '').split(',').map((setting) => setting.trim().toLowerCase());
  return KEEP_ANNOTATIONS.find(([key, setting]) => settingsOf(key).includes(setting.toLowerCase()))?.join(': ');
}

/** The last-applied annotation, unless it is unreadable or was copied from another object. */
function ownManifestOf(object: KubeObject): JsonObject | undefined {
  if (!hasLastApplied(object)) return undefined;
  let manifest;
  try {
    manifest = lastAppliedTo(object)!;
  } catch {
    return undefined;
  }
  const { apiVersion, kind, metadata } = manifest;
  if (typeof apiVersion !== 'string' || kind !== object.kind || !isJsonObject(metadata)) return undefined;
  const groups = [apiVersion, object.apiVersion].map((each) => splitApiVersion(each).group);
  const isOfGroup = groups[0] === groups[1] || groups.some((group) => ALIAS_GROUPS.includes(group));
  const { name, namespace } = object.metadata;
  // kubectl records a namespace that a cluster-scoped object was given, and that the server then dropped.
  const isInNamespace = namespace === undefined || (metadata['namespace'] || namespace) === namespace;
  return isOfGroup && metadata['name'] === name && isInNamespace ? manifest : undefined;
}

function namesOwner(manifest: JsonObject | undefined, { uid }: OwnerReference): boolean {
  const owners = (manifest?.['metadata'] as JsonObject | undefined)?.['ownerReferences'];
  return Array.isArray(owners) && owners.some((owner) => isJsonObject(owner) && owner['uid'] === uid);
}

export function appliedSetLabel(entry: ManagedFieldsEntry): boolean {
  return entry.operation === 'Apply' && ownedAt(entry, ['metadata', 'labels', PART_OF]) !== undefined;
}

function wroteOwner(entry: ManagedFieldsEntry, { uid }: OwnerReference): boolean {
  return `k:${JSON.stringify({ uid })}` in (ownedAt(entry, ['metadata', 'ownerReferences']) ?? {});
}
