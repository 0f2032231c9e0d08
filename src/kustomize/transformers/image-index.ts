import { errorAt, type ScalarNode, type YamlNode } from '../../yaml/nodes.js';
import { quotableTexts } from '../effects/hints.js';
import { type FieldSpec, visitFields } from '../resource/field-spec.js';
import type { Resource } from '../resource/resource.js';
import { child, describeType, isNull, UNTYPED } from '../resource/tree.js';

/**
 * A lookup table for names of one shape, that is, one length and one set of dot positions. The key is the start of an
 * image's text, with a dot at each of those positions. An image that was changed also stays under its old key.
 */
type View = Map<string, Set<ScalarNode>>;

/** Finds image fields by name, so that a kustomization with many `images` entries walks the objects only once. */
export class ImageIndex {
  readonly #specs: readonly FieldSpec[];
  #visits: Map<ScalarNode, number> | undefined;
  #quotable: string[] | undefined;
  readonly #views = new Map<string, View>();

  constructor(specs: readonly FieldSpec[]) {
    this.#specs = specs;
  }

  /**
   * Candidates for an image name, in which a dot matches any character. The caller must still test each one.
   *
   * Each comes with the number of times that kustomize visits it. kustomize searches every `containers` list and then
   * follows the field specs, so it updates most images twice, which shows with `tagSuffix`.
   *
   * The objects are walked on the first call, so after that their images may be changed only through `set`.
   */
  find(resources: readonly Resource[], name: string): [image: ScalarNode, visits: number][] {
    // Annotation nodes may be replaced between two transformers, so images in annotations cannot be cached.
    if (this.#specs.some(({ path }) => path.includes('annotations'))) {
      this.#visits = undefined;
      this.#views.clear();
    }
    const visits = (this.#visits ??= countVisits(resources, this.#specs));
    const shape = name.replace(/[^.]/g, '-');
    if (!this.#views.has(shape)) {
      const view: View = new Map();
      for (const image of visits.keys()) addToView(image, view, shape);
      this.#views.set(shape, view);
    }
    return Array.from(this.#views.get(shape)!.get(name) ?? [], (image) => [image, visits.get(image)!]);
  }

  /** The images that `find` has seen, for a hint. They are listed once, however many entries match nothing. */
  get quotable(): readonly string[] {
    return (this.#quotable ??= quotableTexts(this.#visits?.keys() ?? []));
  }

  /** Changes an image's text. The caller records the write, since one instruction may have several fields. */
  set(image: ScalarNode, text: string): void {
    image.text = text;
    image.tag = UNTYPED;
    this.#views.forEach((view, shape) => addToView(image, view, shape));
  }
}

function addToView(image: ScalarNode, view: View, shape: string): void {
  const key = shape.replace(/-+/g, (run, start: number) => image.text.slice(start, start + run.length));
  view.set(key, (view.get(key) ?? new Set<ScalarNode>()).add(image));
}

function countVisits(resources: readonly Resource[], specs: readonly FieldSpec[]): Map<ScalarNode, number> {
  const visits = new Map<ScalarNode, number>();
  const count = (image: YamlNode): void => {
    if (image.type !== 'scalar') throw errorAt(image, `an image must be a string, not ${describeType(image)}`);
    if (!isNull(image)) visits.set(image, (visits.get(image) ?? 0) + 1);
  };
  const search = (node: YamlNode, key?: string): void => {
    if (node.type === 'mapping') return node.entries.forEach(search);
    for (const item of node.type === 'sequence' ? node.items : []) {
      search(item);
      const image = key === 'containers' || key === 'initContainers' ? child(item, 'image') : undefined;
      if (image !== undefined) count(image);
    }
    return undefined;
  };
  for (const resource of resources) {
    // A CRD's schema may have properties named `containers` and `image`, which are not images.
    if (resource.kind === 'CustomResourceDefinition') continue;
    search(resource.node);
    visitFields(resource, specs, undefined, count);
  }
  return visits;
}
