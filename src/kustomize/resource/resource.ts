import { splitApiVersion } from '../../core/kind.js';
import { type MappingNode, type Place } from '../../yaml/nodes.js';
import type { Difference } from '../differences.js';
import type { Origin } from '../origin.js';
import type { KindSchema } from '../tables/built-in-kinds.js';
import { describeId, type ResourceId, NO_NAMESPACE } from './resource-id.js';
import { child, ensureMapping, isNull, present, stringInPlaceOf, textOf } from './tree.js';

/** The part of `BuildContext` that a resource needs. */
interface ResourceContext {
  readonly schemas: ReadonlyMap<string, KindSchema>;
  corrects(difference: Difference, place: Place): boolean;
}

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
  readonly #context: ResourceContext;
  readonly #previous: Pick<ResourceId, 'kind' | 'name' | 'namespace'>[] = [];

  constructor(node: MappingNode, context: ResourceContext) {
    this.node = node;
    this.place = { source: node.source, offset: node.offset };
    this.#context = context;
    // An object that a function of kustomize has written may carry its earlier names.
    const annotations = child(child(node, 'metadata'), 'annotations');
    const noted = (part: string): string[] =>
      textOf(child(annotations, `internal.config.kubernetes.io/previous${part}`)).split(',');
    if (child(annotations, 'internal.config.kubernetes.io/previousNames') === undefined) return;
    const [kinds, namespaces] = [noted('Kinds'), noted('Namespaces')];
    this.#previous = noted('Names').map((name, index) => ({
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

  get id(): ResourceId {
    const { group, version } = splitApiVersion(this.apiVersion);
    const namespace = this.isClusterScoped ? NO_NAMESPACE : this.namespace || 'default';
    return { group, version, kind: this.kind, name: this.name, namespace };
  }

  /** What it was called before each step that could rename it, oldest first. */
  get previousIds(): ResourceId[] {
    const { group, version } = splitApiVersion(this.apiVersion);
    return this.#previous.map(({ kind, name, namespace }) => ({ group, version, kind, name, namespace }));
  }

  get originalId(): ResourceId {
    return this.previousIds[0] ?? this.id;
  }

  get allIds(): ResourceId[] {
    return [...this.previousIds, this.id];
  }

  get allNames(): Set<string> {
    return new Set([this.name, ...this.#previous.map(({ name }) => name)]);
  }

  /** A cheap first test for a search through many resources. */
  hasHadName(isWanted: (name: string) => boolean): boolean {
    return isWanted(this.name) || this.#previous.some(({ name }) => isWanted(name));
  }

  /** To be called before a step that could rename it, so that patches and references still find it. */
  storePreviousId(): void {
    this.#previous.push(this.id);
    // kustomize notes that in an annotation, so a later patch finds the mapping there.
    ensureMapping(this.metadata, 'annotations');
  }

  /**
   * Makes each annotation a string of its source text, as kustomize does whenever it rewrites them all.
   */
  stringifyAnnotations(): MappingNode {
    const annotations = ensureMapping(this.metadata, 'annotations');
    annotations.flow = false;
    annotations.entries.forEach((value, key) => {
      if (
        value.type !== 'scalar' ||
        (isNull(value) && value.text !== '' && this.#context.corrects('nullAnnotation', value))
      )
        return;
      annotations.entries.set(key, stringInPlaceOf(value.text, value));
    });
    return annotations;
  }

  /** What kustomize loses with an object's annotations. It tells whether that was anything. */
  dropBuildAnnotations(): boolean {
    const mattered = this.needsHash || this.#previous.some(({ name }) => name !== this.name);
    for (const list of [this.#previous, this.prefixes, this.suffixes, this.transformations]) list.length = 0;
    this.needsHash = false;
    this.origin = undefined;
    return mattered;
  }

  toString(): string {
    return describeId(this.id);
  }
}
