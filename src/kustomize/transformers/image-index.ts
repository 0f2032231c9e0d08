import { errorAt, type ScalarNode, type YamlNode } from '../../yaml/nodes.js';
import { type FieldSpec, visitFields } from '../resource/field-spec.js';
import type { Resource } from '../resource/resource.js';
import { child, describeType, isNull, setText } from '../resource/tree.js';

/** Images by how they start, with a dot wherever the view's shape has one. It may hold one under a text it once had. */
type View = Map<string, Set<ScalarNode>>;

/** The images in some objects, so that an entry for each of many costs no search through them all. */
export class ImageIndex {
  readonly #specs: readonly FieldSpec[];
  #visits: Map<ScalarNode, number> | undefined;
  readonly #views = new Map<string, View>();

  constructor(specs: readonly FieldSpec[]) {
    this.#specs = specs;
  }

  /**
   * At least the images that start with `name`, where a dot stands for any character. Each comes with how often kustomize
   * visits it: that is under `containers` at any depth and then by the field specs, so for most images twice.
   * The objects are read once, and after that their images may change only through `set`.
   */
  find(resources: readonly Resource[], name: string): [image: ScalarNode, visits: number][] {
    // Between two steps, a build may make an object's annotations anew.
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

  set(image: ScalarNode, text: string): void {
    setText(image, text);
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
    // A definition's schema has properties of these names.
    if (resource.kind === 'CustomResourceDefinition') continue;
    search(resource.node);
    visitFields(resource, specs, undefined, count);
  }
  return visits;
}
