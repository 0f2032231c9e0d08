import { createHash } from 'node:crypto';

import type { Client } from '../client/client.js';
import { findDefinition } from '../client/find-definition.js';
import { findResource } from '../client/find-resource.js';
import { isJsonObject } from '../core/data.js';
import { isApiError, KeelsonError, ManifestError } from '../core/errors.js';
import { type Kind, qualifiedName, splitApiVersion } from '../core/kind.js';
import type { KubeObject, KubeObjectInput } from '../core/object.js';
import { VERSION } from '../core/version.js';
import { retryingConflicts } from './conflicts.js';
import type { Item } from './items.js';

const PREFIX = 'applyset.kubernetes.io';
const ID = `${PREFIX}/id`;
const PART_OF = `${PREFIX}/part-of`;
const TOOLING = `${PREFIX}/tooling`;
const KINDS = `${PREFIX}/contains-group-kinds`;
const NAMESPACES = `${PREFIX}/additional-namespaces`;
const IS_PARENT_TYPE = `${PREFIX}/is-parent-type`;
const NAMESPACE_NAME = /^[a-z\d](?:[a-z\d-]{0,61}[a-z\d])?$/;
/** No object has this version, so a write that carries it creates a parent, and conflicts with one that exists. */
const ONLY_IF_NEW = '1';

/** Where the members of an ApplySet may be. A kind is written `Deployment.apps`, or `Service`. */
export interface Extent {
  kinds: string[];
  namespaces: string[];
}

/** A set of objects that share a label, with a parent object that records where to look for them. */
export class ApplySet {
  readonly #kube: Client;
  readonly #id: string;
  /** Only the kind, name and namespace. */
  readonly parent: KubeObjectInput;
  #live: KubeObject | undefined;
  #beforeWidening: Extent = { kinds: [], namespaces: [] };

  /** `reference` is `[TYPE/]NAME`. A parent that exists must be kubectl's. */
  static async open(kube: Client, reference: string, signal: AbortSignal): Promise<ApplySet> {
    const slash = reference.indexOf('/');
    const { apiVersion, kind, namespaced } =
      slash < 0
        ? { apiVersion: 'v1', kind: 'Secret', namespaced: true }
        : findResource(await kube.discover({ signal }), reference.slice(0, slash));
    const metadata = { name: reference.slice(slash + 1), ...(namespaced && { namespace: kube.namespace }) };
    const set = new ApplySet(kube, { apiVersion, kind, metadata });
    set.#live = await kube.find(set.parent, { signal });
    if (set.#isCustom) {
      const labels = (await findDefinition(kube, set.parent, signal))?.metadata.labels;
      if (labels?.[IS_PARENT_TYPE] === undefined) set.#refuse(`its kind has no definition labelled ${IS_PARENT_TYPE}`);
    }
    if (set.#live !== undefined) set.#checkParent(set.#live);
    return set;
  }

  private constructor(kube: Client, parent: KubeObjectInput) {
    const { name, namespace = '' } = parent.metadata;
    const identity = [name, namespace, parent.kind, splitApiVersion(parent.apiVersion).group].join('.');
    this.#kube = kube;
    this.parent = parent;
    this.#id = `applyset-${createHash('sha256').update(identity).digest('base64url')}-v1`;
  }

  /** The parent as the server holds it, if it exists. */
  get live(): KubeObject | undefined {
    return this.#live;
  }

  get memberLabels(): Record<string, string> {
    return { [PART_OF]: this.#id };
  }

  /** What the parent records, together with where `items` are. */
  widenedBy(items: readonly Item[]): Extent {
    const listed = (key: string): string[] => (this.#live?.metadata.annotations?.[key] ?? '').split(',');
    const recorded = {
      kinds: listed(KINDS),
      namespaces: [...listed(NAMESPACES), this.parent.metadata.namespace ?? ''],
    };
    return unionOf(recorded, extentOf(items.map(({ target }) => target)));
  }

  /** An object whose place the parent cannot record is refused, since no later run would find it. */
  asMember(item: Item): Item {
    if (this.#isCustom && this.#live === undefined) this.#refuse('one of a custom kind must be created first');
    const { target } = item;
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

  /** Adds where `items` are to the parent's record, and keeps what another run has added meanwhile. */
  async widen(items: readonly Item[], signal: AbortSignal): Promise<void> {
    const sendable = items.filter(({ refusal }) => refusal === undefined);
    await retryingConflicts(
      () => {
        this.#beforeWidening = this.widenedBy([]);
        return this.#record(this.widenedBy(sendable), signal);
      },
      async () => {
        this.#live = await this.#kube.get<KubeObject>(this.parent, { signal });
        this.#checkParent(this.#live);
      },
    );
  }

  /** Takes back what `widen` added, but for where `items` are. */
  retract(items: readonly Item[], signal: AbortSignal): Promise<void> {
    const targets = items.filter(({ refusal }) => refusal === undefined).map(({ target }) => target);
    return this.narrow(unionOf(this.#beforeWidening, extentOf(targets)), signal);
  }

  /** A record that is too wide does no harm, so it stays if another run has written it meanwhile. */
  async narrow(extent: Extent, signal: AbortSignal): Promise<void> {
    await this.#record(extent, signal).catch((error: unknown) => {
      if (!isApiError(error, 'Conflict')) throw error;
    });
  }

  get #isCustom(): boolean {
    return this.parent.apiVersion !== 'v1' || !['Secret', 'ConfigMap'].includes(this.parent.kind);
  }

  /** Writes the parent, unless it says this already. */
  async #record({ kinds, namespaces }: Extent, signal: AbortSignal): Promise<void> {
    const others = namespaces.filter((namespace) => namespace !== this.parent.metadata.namespace);
    const extent = { [KINDS]: kinds.join(','), [NAMESPACES]: others.join(',') };
    if (Object.entries(extent).every(([key, value]) => this.#live?.metadata.annotations?.[key] === value)) return;
    const metadata = {
      ...this.parent.metadata,
      resourceVersion: this.#live?.metadata.resourceVersion ?? ONLY_IF_NEW,
      labels: { [ID]: this.#id },
      // kubectl refuses a parent whose tooling has another name.
      annotations: { ...extent, [TOOLING]: `kubectl/v1.34.0+keelson.${VERSION}` },
    };
    const write = { fieldManager: 'kubectl-applyset', force: true, signal };
    this.#live = await this.#kube.serverSideApply({ ...this.parent, metadata }, write);
  }

  #checkParent({ metadata: { labels = {}, annotations = {} } }: KubeObject): void {
    const tooling = annotations[TOOLING];
    if (tooling === undefined) this.#refuse(`it exists, and has no ${TOOLING} annotation`);
    if (tooling.replace(/\/[^/]*$/, '') !== 'kubectl') this.#refuse(`it is managed by ${JSON.stringify(tooling)}`);
    if (labels[ID] !== this.#id) this.#refuse(`its ${ID} label is not ${this.#id}`);
    if (annotations[KINDS] === undefined) this.#refuse(`it has no ${KINDS} annotation`);
  }

  #refuse(problem: string): never {
    throw new KeelsonError(`${qualifiedName(this.parent)} cannot be the parent of an ApplySet: ${problem}`);
  }
}

/** Whether an apply takes an object out of one ApplySet, and into another. */
export function changesSet(live: KubeObject, target: KubeObjectInput): boolean {
  const [before, after] = [live, target].map(({ metadata }) => metadata.labels?.[PART_OF]);
  return before !== undefined && after !== undefined && before !== after;
}

export function extentOf(members: readonly KubeObjectInput[]): Extent {
  return {
    kinds: sortedSet(members.map(groupKindOf)),
    namespaces: sortedSet(members.map(({ metadata }) => metadata.namespace)),
  };
}

export function groupKindOf({ apiVersion, kind }: Kind<unknown, unknown>): string {
  const { group } = splitApiVersion(apiVersion);
  return group === '' ? kind : `${kind}.${group}`;
}

function unionOf(a: Extent, b: Extent): Extent {
  return { kinds: sortedSet([...a.kinds, ...b.kinds]), namespaces: sortedSet([...a.namespaces, ...b.namespaces]) };
}

function sortedSet(texts: readonly (string | undefined)[]): string[] {
  return [...new Set(texts)].filter((text): text is string => Boolean(text)).sort();
}
