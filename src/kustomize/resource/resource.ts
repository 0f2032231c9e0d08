import { splitApiVersion } from '../../core/kind.js';
import { errorAt, locate, type MappingNode, type Place } from '../../yaml/nodes.js';
import type { BuildContext } from '../context.js';
import type { Origin } from '../origin.js';
import { describeIdentity, type Identity, identityKey, NO_NAMESPACE } from './identity.js';
import { child, ensureMapping, isNull, present, stringFor, textOf } from './tree.js';

/** One object on its way through a build. What the build must remember about it is kept here, never in the object. */
export class Resource {
  node: MappingNode;
  /** Where it was written, which outlasts a patch that replaces its node. */
  readonly place: Place;
  /** The entries of kustomizations that brought it here, innermost first. */
  readonly includers: Place[] = [];
  readonly prefixes: string[] = [];
  readonly suffixes: string[] = [];
  /** It was generated, and its name gets a hash of its content at the end. */
  needsHash = false;
  /** The `behavior` that it was generated with, in kustomize's words, of which functions are told. */
  behavior = '';
  /** It came from a chart, which was given the namespace and has put it where it belongs. */
  isFromHelm = false;
  origin: Origin | undefined;
  /** The transformers that have run over it, if the build records them. */
  readonly transformations: Origin[] = [];
  readonly #context: BuildContext;
  readonly #earlier: Pick<Identity, 'kind' | 'name' | 'namespace'>[] = [];

  constructor(node: MappingNode, context: BuildContext) {
    this.node = node;
    this.place = { source: node.source, offset: node.offset };
    this.#context = context;
    // An object that a function of kustomize has written may carry its earlier names.
    const annotations = child(child(node, 'metadata'), 'annotations');
    const noted = (part: string): string[] =>
      textOf(child(annotations, `internal.config.kubernetes.io/previous${part}`)).split(',');
    if (child(annotations, 'internal.config.kubernetes.io/previousNames') === undefined) return;
    const [kinds, namespaces] = [noted('Kinds'), noted('Namespaces')];
    this.#earlier = noted('Names').map((name, index) => ({
      name,
      kind: kinds[index] ?? '',
      namespace: namespaces[index] ?? '',
    }));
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
    return this.#context.schemas.get(`${this.apiVersion} ${this.kind}`)?.clusterScoped === true;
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

  get allNames(): Set<string> {
    return new Set([this.name, ...this.#earlier.map(({ name }) => name)]);
  }

  /** A cheap first test for a search through many resources. */
  hasHadName(isWanted: (name: string) => boolean): boolean {
    return isWanted(this.name) || this.#earlier.some(({ name }) => isWanted(name));
  }

  /** To be called before a step that could rename it, so that patches and references still find it. */
  rememberId(): void {
    this.#earlier.push(this.id);
    // kustomize notes that in an annotation, so a later patch finds the mapping there.
    ensureMapping(this.metadata, 'annotations');
  }

  /**
   * Makes each annotation a string of its source text, as kustomize does whenever it rewrites them all.
   */
  settleAnnotations(): MappingNode {
    const annotations = ensureMapping(this.metadata, 'annotations');
    annotations.flow = false;
    annotations.entries.forEach((value, key) => {
      if (
        value.type !== 'scalar' ||
        (isNull(value) && value.text !== '' && this.#context.departs('nullAnnotation', value))
      )
        return;
      annotations.entries.set(key, stringFor(value.text, value));
    });
    return annotations;
  }

  /** What kustomize loses with an object's annotations. It tells whether that was anything. */
  forgetHistory(): boolean {
    const mattered = this.needsHash || this.#earlier.some(({ name }) => name !== this.name);
    for (const list of [this.#earlier, this.prefixes, this.suffixes, this.transformations]) list.length = 0;
    this.needsHash = false;
    this.origin = undefined;
    return mattered;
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
      const both = [first, resource].map(({ place, includers }) =>
        includers.length === 0 ? lineOf(place) : `${lineOf(place)} (through ${includers.map(lineOf).join(', ')})`,
      );
      throw errorAt(
        cause ?? resource.place,
        `${resource.toString()} is in the build twice, from ${both.join(' and ')}`,
      );
    }
    seen.set(key, resource);
  }
}

function lineOf(place: Place): string {
  const { file = '', line } = locate(place);
  return line === undefined ? file : `${file}:${line}`;
}

/** Makes a list that a transform was given hold other resources. */
export function refill(resources: Resource[], others: readonly Resource[]): void {
  resources.length = others.length;
  others.forEach((resource, index) => (resources[index] = resource));
}
