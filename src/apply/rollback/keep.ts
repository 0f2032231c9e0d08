// Decides which of the objects that a run created must outlast its rollback.
import type { Json } from '../../core/json/data.js';
import { valueAt } from '../../core/json/field-path.js';
import { groupKindOf, splitApiVersion } from '../../core/kind.js';
import { controllerOf, type KubeObject } from '../../core/object.js';
import { isBuiltInGroup } from '../../schema/built-in.js';
import { isCrd } from '../../schema/crd.js';
import { hasJobFinished } from '../../status/workload.js';
import { ownedAt } from '../managed-fields.js';
import type { ApplySet } from '../prune/apply-set/apply-set.js';
import { isVolume, whyProtected } from '../prune/ownership.js';
import { needsOf, podTemplatesOf } from '../prune/pod-templates.js';
import { isNamespace } from '../run/items.js';
import type { Write } from './journal.js';
import { entriesOf, isOwnEntry } from './owners.js';

const isCustom = ({ apiVersion }: KubeObject): boolean => !isBuiltInGroup(splitApiVersion(apiVersion).group);
const isConfig = (object: KubeObject): boolean => ['ConfigMap', 'Secret'].includes(groupKindOf(object));

/** Says why deleting an object may destroy something that no manifest can bring back. */
export function whyItMayHoldData(object: KubeObject): string | undefined {
  if (isVolume(object) || isNamespace(object) || isCrd(object)) return `a ${object.kind} may hold data`;
  if (groupKindOf(object) === 'Job.batch')
    return hasJobFinished(object)
      ? 'a Job may have changed data, and its Pods hold the logs'
      : 'a Job is not stopped half way, and this one has not finished';
  if (isCustom(object)) return 'a custom object may stand for data';
  const claimPolicy = valueAt(object, ['spec', 'persistentVolumeClaimRetentionPolicy', 'whenDeleted']);
  return claimPolicy === 'Delete' ? 'its claims would be deleted with it' : undefined;
}

/** Says why an object that did not exist before the run's write must not be deleted. */
export function whyKept(
  { after }: Write,
  current: KubeObject,
  { set, fieldManager }: { set: ApplySet | undefined; fieldManager: string | undefined },
): string | undefined {
  const othersIn = (object: KubeObject): ReturnType<typeof entriesOf> =>
    entriesOf(object).filter((entry) => !isOwnEntry(entry, fieldManager));
  const protection = set?.isParent(current) === true ? 'is the parent of this ApplySet' : whyProtected(current, set);
  if (protection !== undefined) return `it ${protection}`;
  const holding = whyItMayHoldData(current);
  if (holding !== undefined) return holding;

  // A server-side apply does not fail if another writer has just created the object.
  const [creator] = othersIn(after).filter(({ manager }) => manager !== 'kube-apiserver');
  if (creator !== undefined) return `${JSON.stringify(creator.manager)} wrote it before this run did`;
  const controller = controllerOf(current);
  if (controller !== undefined && controller.uid !== controllerOf(after)?.uid)
    return `the ${controller.kind} ${controller.name} has adopted it`;
  const filler = othersIn(current).find((entry) => ownedAt(entry, ['data']) ?? ownedAt(entry, ['binaryData']));
  return isConfig(current) && filler ? `${JSON.stringify(filler.manager)} has written data into it` : undefined;
}

/** Finds, among objects that stay, one that names a ConfigMap, a Secret or a ServiceAccount. */
export function findingNamer(staying: readonly KubeObject[]): (config: KubeObject) => KubeObject | undefined {
  const namers = new Map<string, KubeObject>();
  for (const object of staying.filter((each) => !isCrd(each) && !isConfig(each))) {
    for (const name of namesIn(object)) namers.set(`${object.metadata.namespace ?? ''} ${name}`, object);
  }
  return (config) => {
    const { name, namespace } = config.metadata;
    const keys = [`${namespace} ${config.kind}/${name}`, `${namespace} ${name}`, ` ${name}`];
    return keys.map((key) => namers.get(key)).find(Boolean);
  };
}

/** A built-in workload gives `KIND/NAME`. Nothing says which fields of any other kind are references, so it gives all its strings. */
function namesIn(object: KubeObject): Iterable<string> {
  if (!isCustom(object) && podTemplatesOf(object).size > 0) return needsOf(object);
  const { metadata: _metadata, ...content } = object;
  const names: string[] = [];
  const visit = (node: Json | undefined): void => {
    if (typeof node === 'string') names.push(node);
    else if (typeof node === 'object' && node !== null) Object.values(node).forEach(visit);
  };
  visit(content);
  return names;
}
