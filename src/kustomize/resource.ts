import { splitApiVersion } from '../core/kind.js';
import { errorAt, type MappingNode, type Place } from '../yaml/nodes.js';
import { describeIdentity, type Identity, identityKey, NO_NAMESPACE } from './identity.js';
import type { KindSchema } from './tables/built-in-kinds.js';
import { child, ensureMapping, present, textOf } from './tree.js';

/** What a build knows of kinds, by `apiVersion kind`. */
export type KindSchemas = ReadonlyMap<string, KindSchema>;

/** One object on its way through a build. What the build must remember about it is kept here, never in the object. */
export class Resource {
  node: MappingNode;
  /** Where it was written, which outlasts a patch that replaces its node. */
  readonly place: Place;
  readonly prefixes: string[] = [];
  readonly suffixes: string[] = [];
  readonly #schemas: KindSchemas;
  readonly #earlier: Pick<Identity, 'kind' | 'name' | 'namespace'>[] = [];

  constructor(node: MappingNode, schemas: KindSchemas) {
    this.node = node;
    this.place = { source: node.source, offset: node.offset };
    this.#schemas = schemas;
  }

  get apiVersion(): string {
    return textOf(present(this.node.entries.get('apiVersion')));
  }

  get kind(): string {
    return textOf(present(this.node.entries.get('kind')));
  }

  get name(): string {
    return textOf(present(child(this.node.entries.get('metadata'), 'name')));
  }

  /** As written, so possibly empty. */
  get namespace(): string {
    return textOf(present(child(this.node.entries.get('metadata'), 'namespace')));
  }

  get metadata(): MappingNode {
    return ensureMapping(this.node, 'metadata');
  }

  get isClusterScoped(): boolean {
    return this.#schemas.get(`${this.apiVersion} ${this.kind}`)?.clusterScoped === true;
  }

  get id(): Identity {
    const { group, version } = splitApiVersion(this.apiVersion);
    const namespace = this.isClusterScoped ? NO_NAMESPACE : this.namespace || 'default';
    return { group, version, kind: this.kind, name: this.name, namespace };
  }

  /** What it was called before each step that could rename it, oldest first. */
  get earlierIds(): Identity[] {
    const { group, version } = splitApiVersion(this.apiVersion);
    return this.#earlier.map(({ kind, name, namespace }) => ({ group, version, kind, name, namespace }));
  }

  get originalId(): Identity {
    return this.earlierIds[0] ?? this.id;
  }

  get allIds(): Identity[] {
    return [...this.earlierIds, this.id];
  }

  /** A cheap first test for a search through many resources. */
  hasHadName(isWanted: (name: string) => boolean): boolean {
    return isWanted(this.name) || this.#earlier.some(({ name }) => isWanted(name));
  }

  /** To be called before a step that could rename it, so that patches and references still find it. */
  rememberId(): void {
    this.#earlier.push(this.id);
  }

  toString(): string {
    return describeIdentity(this.id);
  }
}

/** Refuses two resources with one identity. `cause` is the step that made them so, if they did not start out alike. */
export function checkDistinct(resources: readonly Resource[], cause?: Place): void {
  const seen = new Map<string, Resource>();
  for (const resource of resources) {
    const key = identityKey(resource.id);
    const first = seen.get(key);
    if (first !== undefined) {
      const both = [first, resource].map(({ place }) => {
        const { file, line } = place.source.locate(place.offset);
        return line === undefined ? file : `${file}:${line}`;
      });
      throw errorAt(
        cause ?? resource.place,
        `${resource.toString()} is in the build twice, from ${both.join(' and ')}`,
      );
    }
    seen.set(key, resource);
  }
}
