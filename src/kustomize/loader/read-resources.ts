import { errorAt, type MappingNode, type YamlNode } from '../../yaml/nodes.js';
import type { BuildContext } from '../context.js';
import { Resource } from '../resource/resource.js';
import { respellAsJson } from '../resource/round-trip.js';
import { describeType, isNull } from '../resource/tree.js';
import { BUILT_IN_KINDS } from '../tables/built-in-kinds.js';

const WRAPPER = /^(?:Resource)?List$/;

/**
 * Turns YAML documents into resources, as kustomize's `resource.Factory` does. Empty documents are skipped, and a kind
 * that ends in `List` is replaced by its items, unless it is a named object of a custom kind.
 */
export function toResources(documents: readonly YamlNode[], context: BuildContext): Resource[] {
  const resources: Resource[] = [];
  // As in kustomize, a list's items go after the file's other documents. The order shows with `order: fifo`.
  const queue = [...documents];
  for (const node of queue) {
    if (isNull(node)) continue;
    if (node.type !== 'mapping')
      throw errorAt(node, `expected an object with a kind and a name, but found ${describeType(node)}`);
    if (node.entries.size === 0) continue;

    // kustomize reads each key at the top of an object as a string.
    if (node.nonStringKeys !== undefined) node.nonStringKeys = undefined;
    const resource = new Resource(node, context);
    const { kind } = resource;
    if (kind === '') throw errorAt(node, 'this object has no kind');
    const isList = kind.endsWith('List');
    if (isList && node.entries.has('items') && !isNamedObject(resource, context)) {
      // kustomize unwraps a file that holds only a `List` without touching the items. It converts the items of any
      // other list to JSON and back, which changes their quoting.
      const isWholeFile = node === documents[0] && WRAPPER.test(kind) && !node.source.text.includes('\n---');
      for (const item of itemsOf(node)) {
        if (!isWholeFile) respellAsJson(item, context);
        queue.push(item);
      }
    } else if (isList || resource.name !== '') {
      resources.push(resource);
    } else {
      throw errorAt(node, `this ${kind} has no metadata.name`);
    }
  }
  return resources;
}

/**
 * Whether a kind that ends in `List` is an object's own kind, as an `AllowList` with a name is. No server stores a `List`
 * or a built-in kind's list, such as `RoleList`, so those are unwrapped even if their author has named them.
 */
function isNamedObject({ apiVersion, kind, name, place }: Resource, context: BuildContext): boolean {
  if (name === '' || WRAPPER.test(kind) || BUILT_IN_KINDS.has(`${apiVersion} ${kind.slice(0, -'List'.length)}`))
    return false;
  return context.corrects('namedList', place, `${kind} ${name}`);
}

function itemsOf(list: MappingNode): YamlNode[] {
  const items = list.entries.get('items')!;
  if (items.type === 'sequence') return items.items;
  if (isNull(items)) return [];
  throw errorAt(items, `items must be a list, not ${describeType(items)}`);
}
