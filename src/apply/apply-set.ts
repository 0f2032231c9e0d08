import { createHash } from 'node:crypto';

import type { Client } from '../client/client.js';
import { findResource } from '../client/find-resource.js';
import type { WriteOptions } from '../client/options.js';
import { isJsonObject } from '../core/data.js';
import { KeelsonError, ManifestError } from '../core/errors.js';
import { type Kind, qualifiedName, splitApiVersion } from '../core/kind.js';
import type { KubeObject, KubeObjectInput } from '../core/object.js';
import { VERSION } from '../core/version.js';
import { findDefinition } from './definitions.js';
import type { Item } from './items.js';

const PREFIX = 'applyset.kubernetes.io';
const ID = `${PREFIX}/id`;
const PART_OF = `${PREFIX}/part-of`;
const TOOLING = `${PREFIX}/tooling`;
const KINDS = `${PREFIX}/contains-group-kinds`;
const NAMESPACES = `${PREFIX}/additional-namespaces`;
const IS_PARENT_TYPE = `${PREFIX}/is-parent-type`;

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

  /** `reference` is `[TYPE/]NAME`. A parent that exists must be kubectl's, and one of a custom kind must exist. */
  static async open(kube: Client, reference: string, signal: AbortSignal): Promise<ApplySet> {
    const slash = reference.indexOf('/');
    const { apiVersion, kind, namespaced } =
      slash < 0
        ? { apiVersion: 'v1', kind: 'Secret', namespaced: true }
        : findResource(await kube.discover({ signal }), reference.slice(0, slash));
    const metadata = { name: reference.slice(slash + 1), ...(namespaced && { namespace: kube.namespace }) };
    const set = new ApplySet(kube, { apiVersion, kind, metadata });
    set.#live = await kube.find(set.parent, { signal });
    if (apiVersion !== 'v1' || (kind !== 'Secret' && kind !== 'ConfigMap')) {
      const labels = (await findDefinition(kube, set.parent, signal))?.metadata.labels;
      if (labels?.[IS_PARENT_TYPE] === undefined) set.#refuse(`its kind has no definition labelled ${IS_PARENT_TYPE}`);
      if (set.#live === undefined) set.#refuse('one of a custom kind must be created first');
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
    const { kinds, namespaces } = extentOf(items.map(({ target }) => target));
    return {
      kinds: sortedSet([...listed(KINDS), ...kinds]),
      namespaces: sortedSet([...listed(NAMESPACES), ...namespaces, this.parent.metadata.namespace]),
    };
  }

  asMember(item: Item): Item {
    const { target } = item;
    const labels: unknown = target.metadata.labels ?? {};
    const refuse = (problem: string): never => {
      throw new ManifestError(`${qualifiedName(target)}: ${problem}`, item.source);
    };
    if (!isJsonObject(labels)) return refuse('metadata.labels must be a mapping');
    if (PART_OF in labels) return refuse(`it has the label ${PART_OF} already, which only an ApplySet may set`);
    const metadata = { ...target.metadata, labels: { ...target.metadata.labels, ...this.memberLabels } };
    return { ...item, target: { ...target, metadata } };
  }

  /** Writes the parent, unless it says this already. */
  async record({ kinds, namespaces }: Extent, options: WriteOptions): Promise<void> {
    const others = namespaces.filter((namespace) => namespace !== this.parent.metadata.namespace);
    const extent = { [KINDS]: kinds.join(','), [NAMESPACES]: others.join(',') };
    if (Object.entries(extent).every(([key, value]) => this.#live?.metadata.annotations?.[key] === value)) return;
    // kubectl refuses a parent whose tooling has another name.
    const annotations = { ...extent, [TOOLING]: `kubectl/v1.34.0+keelson.${VERSION}` };
    const parent = { ...this.parent, metadata: { ...this.parent.metadata, labels: { [ID]: this.#id }, annotations } };
    this.#live = await this.#kube.serverSideApply(parent, {
      ...options,
      fieldManager: 'kubectl-applyset',
      force: true,
    });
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

function sortedSet(texts: readonly (string | undefined)[]): string[] {
  return [...new Set(texts)].filter((text): text is string => Boolean(text)).sort();
}
