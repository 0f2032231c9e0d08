// kustomize's field specs (`types.FieldSpec` and the `fieldspec` filter), with paths such as
// `spec/template/metadata/labels`. `field-path.ts` says why the dotted paths of replacements share no code with these.
import { errorAt, type MappingNode, type YamlNode } from '../../yaml/nodes.js';
import { checkDepth } from './copy-budget.js';
import { type Gvk, gvkPattern, matchesGvk } from './resource-id.js';
import type { Resource } from './resource.js';
import { emptyNode, isNull } from './tree.js';

/** A field that a transformer acts on, in the kinds that match. */
export interface FieldSpec extends Gvk {
  /**
   * Keys separated by slashes. `\/` is a slash within a key. A key that ends in `[]` is a list, and is never created.
   */
  readonly path: string;
  readonly create: boolean;
}

/** Makes a spec for every combination of kind and path. Kinds are written as `Kind` or `group/version/Kind`. */
export function fieldSpecs(kinds: string[], paths: string[], create?: 'create'): FieldSpec[] {
  return kinds.map(gvkPattern).flatMap((gvk) => paths.map((path) => ({ ...gvk, path, create: create !== undefined })));
}

/** Receives a field's node, the mapping that holds it, and its key in that mapping. */
export type FieldVisitor = (field: YamlNode, parent: MappingNode, key: string) => void;

/**
 * Visits the fields named by the specs that match the resource's kind. If a spec has `create`, a missing field is added
 * as an empty node of the type `leaf`.
 */
export function visitFields(
  resource: Resource,
  specs: readonly FieldSpec[],
  leaf: YamlNode['type'] | undefined,
  visit: FieldVisitor,
): void {
  const { id } = resource;
  for (const spec of specs)
    if (matchesGvk(spec, id)) visitPath(resource, spec.path, spec.create ? leaf : undefined, visit);
}

/**
 * Visits each field at a path, entering every item of each list on the way. If `leaf` is given, missing fields are
 * added, the last of them as an empty node of that type.
 */
export function visitPath(
  resource: Resource,
  path: string,
  leaf: YamlNode['type'] | undefined,
  visit: FieldVisitor,
): void {
  const steps = splitPath(path);
  const descend = (node: YamlNode, depth: number): void => {
    if (node.type === 'sequence') return node.items.forEach((item) => descend(item, depth));
    if (isNull(node)) return undefined;
    if (node.type === 'scalar' || steps[depth] === '') {
      const fault =
        node.type === 'scalar' ? `${steps.slice(0, depth).join('/')} is not a mapping` : 'a key in it is empty';
      throw errorAt(node, `cannot follow the path ${path} in ${resource.toString()}: ${fault}`);
    }
    const isList = steps[depth]!.endsWith('[]');
    const key = isList ? steps[depth]!.slice(0, -2) : steps[depth]!;
    const isLast = depth === steps.length - 1;
    let field = node.entries.get(key);
    if (isList ? field !== undefined && isNull(field) : leaf !== undefined && (field === undefined || isNull(field))) {
      checkDepth(steps.length, node);
      const made = emptyNode(isList ? 'sequence' : isLast ? leaf! : 'mapping', field ?? node);
      node.entries.set(key, (field = made));
    }
    if (field === undefined) return undefined;
    return isLast ? visit(field, node, key) : descend(field, depth + 1);
  };
  descend(resource.node, 0);
}

function splitPath(path: string): string[] {
  const relative = path.startsWith('/') ? path.slice(1) : path;
  if (!path.includes('\\')) return relative.split('/');
  return relative.split(/(?<!\\)\//).map((step) => step.replaceAll('\\/', '/'));
}
