import { createHash } from 'node:crypto';

import type { Client } from '../../../client/client.js';
import { findCrd } from '../../../client/discovery/find-crd.js';
import { findResource } from '../../../client/discovery/rest-mapper.js';
import { isUnknownKindError, KeelsonError, ManifestError } from '../../../core/errors.js';
import { isJsonObject } from '../../../core/json/data.js';
import { groupKindOf, qualifiedName, splitApiVersion } from '../../../core/kind.js';
import type { KubeObject, KubeObjectInput } from '../../../core/object.js';
import { APPLY_SET_TOOLING } from '../../../core/version.js';
import { identityOf, type Item } from '../../run/items.js';
import { type SetScope, sortedSet } from './scope.js';

const PREFIX = 'applyset.kubernetes.io';
export const PART_OF: string = `${PREFIX}/part-of`;
const ID = `${PREFIX}/id`;
const TOOLING = `${PREFIX}/tooling`;
const KINDS = `${PREFIX}/contains-group-kinds`;
/** What kubectl 1.27 and 1.28 wrote in place of the kinds, with names such as `deployments.apps`. */
const RESOURCES = `${PREFIX}/contains-group-resources`;
const NAMESPACES = `${PREFIX}/additional-namespaces`;
const IS_PARENT_TYPE = `${PREFIX}/is-parent-type`;
const OWN_PREFIX = 'applyset.keelson';
const HOLDER = `${OWN_PREFIX}/holder`;
const QUEUE = `${OWN_PREFIX}/queue`;
const MANAGERS = `${OWN_PREFIX}/field-managers`;
const NAMESPACE_NAME = /^[a-z\d](?:[a-z\d-]{0,61}[a-z\d])?$/;
/** No object has this version, so a write that carries it creates a parent, and conflicts with one that exists. */
const ONLY_IF_NEW = '1';

/** What the parent of an ApplySet records. */
export interface SetRecord extends SetScope {
  /** The field managers, besides kubectl's, that have applied members which an operator might have made. */
  managers: string[];
  /** The holder annotation of the run that has locked the set, as lock.ts writes it. */
  holder: string | undefined;
  /** The ids of the runs that wait for the set, in the order in which they came. */
  queue: string[];
}

/** kubectl's ApplySet: objects that share a label, with a parent object that records where to look for them. */
export class ApplySet {
  readonly #kube: Client;
  readonly #id: string;
  /** Only the kind, name and namespace. */
  readonly parent: KubeObjectInput;
  #live: KubeObject | undefined;
  #kindsOfResources: string[] = [];

  /** `reference` is `[TYPE/]NAME`. An existing parent is refused unless its tooling annotation names kubectl. */
  static async open(kube: Client, reference: string, signal: AbortSignal): Promise<ApplySet> {
    const slash = reference.indexOf('/');
    const { apiVersion, kind, namespaced } =
      slash < 0
        ? { apiVersion: 'v1', kind: 'Secret', namespaced: true }
        : findResource(await kube.discover({ signal }), reference.slice(0, slash));
    const metadata = { name: reference.slice(slash + 1), ...(namespaced && { namespace: kube.namespace }) };
    const set = new ApplySet(kube, { apiVersion, kind, metadata });
    if (set.isCustom) {
      const labels = (await findCrd(kube, set.parent, signal))?.metadata.labels;
      if (labels?.[IS_PARENT_TYPE] === undefined) set.#refuse(`its kind has no definition labelled ${IS_PARENT_TYPE}`);
    }
    await set.refresh(signal);
    return set;
  }

  private constructor(kube: Client, parent: KubeObjectInput) {
    const { name, namespace = '' } = parent.metadata;
    const identity = [name, namespace, parent.kind, splitApiVersion(parent.apiVersion).group].join('.');
    this.#kube = kube;
    this.parent = parent;
    this.#id = `applyset-${createHash('sha256').update(identity).digest('base64url')}-v1`;
  }

  /** The parent as it was last read or written, if it exists. */
  get live(): KubeObject | undefined {
    return this.#live;
  }

  /** Whether the parent is of a kind that only its user can create. */
  get isCustom(): boolean {
    return this.parent.apiVersion !== 'v1' || !['Secret', 'ConfigMap'].includes(this.parent.kind);
  }

  get memberLabels(): Record<string, string> {
    return { [PART_OF]: this.#id };
  }

  get record(): SetRecord {
    const annotations = this.#live?.metadata.annotations ?? {};
    const listed = (key: string): string[] => (annotations[key] ?? '').split(',');
    return {
      kinds: sortedSet([...listed(KINDS), ...this.#kindsOfResources]),
      namespaces: sortedSet([...listed(NAMESPACES), this.parent.metadata.namespace]),
      managers: sortedSet((annotations[MANAGERS] ?? '').split('\n')),
      holder: annotations[HOLDER],
      queue: listed(QUEUE).filter(Boolean),
    };
  }

  isParent(object: KubeObjectInput): boolean {
    return identityOf(object) === identityOf(this.parent);
  }

  /** An object whose place the parent cannot record is refused, since no later run would find it. */
  asMember(item: Item): Item {
    if (this.isCustom && this.#live === undefined) this.#refuse('one of a custom kind must be created first');
    const target = this.isParent(item.target) ? withoutRecord(item.target) : item.target;
    const labels: unknown = target.metadata.labels ?? {};
    const refuse = (problem: string): never => {
      throw new ManifestError(`${qualifiedName(target)}: ${problem}`, item.source);
    };
    if (!isJsonObject(labels)) return refuse('metadata.labels must be a mapping');
    if (PART_OF in labels) return refuse(`it has the label ${PART_OF} already, which only an ApplySet may set`);
    const metadata = { ...target.metadata, labels: { ...target.metadata.labels, ...this.memberLabels } };
    const { namespace } = metadata;
    const misnamed = namespace !== undefined && !NAMESPACE_NAME.test(namespace);
    const refusal = misnamed ? new KeelsonError(`${JSON.stringify(namespace)} cannot be a namespace`) : undefined;
    return { ...item, target: { ...target, metadata }, refusal: item.refusal ?? item.kindError ?? refusal };
  }

  /** Reads the parent again. */
  async refresh(signal: AbortSignal): Promise<void> {
    const live = await this.#kube.find<KubeObject>(this.parent, { signal });
    if (live !== undefined) this.#checkParent(live);
    const { [KINDS]: kinds, [RESOURCES]: resources = '' } = live?.metadata.annotations ?? {};
    this.#kindsOfResources = kinds === undefined ? await this.#kindsOf(sortedSet(resources.split(',')), signal) : [];
    this.#live = live;
  }

  /** Whether the parent has this record already, in the form that kubectl reads today. */
  says(record: SetRecord): boolean {
    const annotations = this.#live?.metadata.annotations;
    return Object.entries(this.#annotationsOf(record)).every(([key, value]) => annotations?.[key] === value);
  }

  /** Replaces the record. It rejects with a conflict if the parent has changed, or gone, since it was last seen. */
  async write(record: SetRecord, signal: AbortSignal): Promise<void> {
    if (this.says(record)) return;
    const metadata = {
      ...this.parent.metadata,
      uid: this.#live?.metadata.uid,
      resourceVersion: this.#live?.metadata.resourceVersion ?? ONLY_IF_NEW,
      labels: { [ID]: this.#id },
      annotations: { ...this.#annotationsOf(record), [TOOLING]: APPLY_SET_TOOLING },
    };
    // kubectl writes under this manager too, so its next write drops the annotations that it does not know.
    const write = { fieldManager: 'kubectl-applyset', force: true, signal };
    this.#live = await this.#kube.serverSideApply({ ...this.parent, metadata } as KubeObjectInput, write);
    this.#kindsOfResources = [];
  }

  #annotationsOf({ kinds, namespaces, managers, holder, queue }: SetRecord): Record<string, string | undefined> {
    return {
      [KINDS]: kinds.join(','),
      [NAMESPACES]: namespaces.filter((namespace) => namespace !== this.parent.metadata.namespace).join(','),
      // A manager's name may hold a comma, and no line break.
      [MANAGERS]: managers.join('\n') || undefined,
      [HOLDER]: holder,
      [QUEUE]: queue.join(',') || undefined,
    };
  }

  async #kindsOf(resources: readonly string[], signal: AbortSignal): Promise<string[]> {
    if (resources.length === 0) return [];
    const served = await this.#kube.discover({ signal });
    try {
      return resources.map((resource) => groupKindOf(findResource(served, resource)));
    } catch (error) {
      if (!isUnknownKindError(error)) throw error;
      return this.#refuse(`its ${RESOURCES} annotation cannot be read, since ${error.message}`);
    }
  }

  #checkParent({ metadata: { labels = {}, annotations = {} } }: KubeObject): void {
    const tooling = annotations[TOOLING];
    if (tooling === undefined) this.#refuse(`it exists, and has no ${TOOLING} annotation`);
    if (tooling.replace(/\/[^/]*$/, '') !== 'kubectl') this.#refuse(`it is managed by ${JSON.stringify(tooling)}`);
    if (labels[ID] !== this.#id) this.#refuse(`its ${ID} label is not ${this.#id}`);
    if ((annotations[KINDS] ?? annotations[RESOURCES]) === undefined) this.#refuse(`it has no ${KINDS} annotation`);
  }

  #refuse(problem: string): never {
    throw new KeelsonError(`${qualifiedName(this.parent)} cannot be the parent of an ApplySet: ${problem}`);
  }
}

/** Whether an object is the parent of some ApplySet. */
export function isSetParent({ metadata }: KubeObjectInput): boolean {
  return metadata.labels?.[ID] !== undefined;
}

/** A manifest of the parent itself must not overwrite what the parent records, as an exported copy would. */
function withoutRecord(object: KubeObjectInput): KubeObjectInput {
  const metadata = { ...object.metadata };
  const isOfRecord = (key: string): boolean => [PREFIX, OWN_PREFIX].includes(key.split('/')[0]!);
  for (const field of ['labels', 'annotations'] as const) {
    const entries = metadata[field];
    if (entries === null) delete metadata[field];
    if (!isJsonObject(entries)) continue;
    metadata[field] = Object.fromEntries(Object.entries(entries).filter(([key]) => !isOfRecord(key)));
  }
  return { ...object, metadata };
}
