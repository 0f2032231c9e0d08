import { errorAt, type MappingNode, type YamlNode } from '../yaml/nodes.js';
import type { BuildContext } from './context.js';
import { Resource } from './resource.js';
import { describeType, isNull } from './tree.js';

/** The objects in some documents. Empty documents are skipped, and a kind that ends in `List` gives its items. */
export function toResources(documents: readonly YamlNode[], context: BuildContext): Resource[] {
  const resources: Resource[] = [];
  // Items join the end of the queue, as they do in kustomize, where it shows if the output is not sorted.
  const queue = [...documents];
  for (const node of queue) {
    if (isNull(node)) continue;
    if (node.type !== 'mapping')
      throw errorAt(node, `expected an object with a kind and a name, but found ${describeType(node)}`);
    if (node.entries.size === 0) continue;

    const resource = new Resource(node, context.schemas);
    if (resource.kind === '') throw errorAt(node, 'this object has no kind');
    const isList = resource.kind.endsWith('List');
    if (isList && node.entries.has('items')) for (const item of itemsOf(node)) queue.push(item);
    else if (isList || resource.name !== '') resources.push(resource);
    else throw errorAt(node, `this ${resource.kind} has no metadata.name`);
  }
  return resources;
}

function itemsOf(list: MappingNode): YamlNode[] {
  const items = list.entries.get('items')!;
  if (items.type === 'sequence') return items.items;
  if (isNull(items)) return [];
  throw errorAt(items, `items must be a list, not ${describeType(items)}`);
}
