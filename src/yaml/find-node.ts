// Follows a field path, as the API server writes one, through a document's nodes.
import type { FieldPath } from '../core/json/field-path.js';
import type { YamlNode } from './nodes.js';

/** How far a path leads. */
export interface Descent {
  /** The root, and then the node that each followed step has led to. */
  nodes: YamlNode[];
  /** The followed steps, each as a real key or index. */
  followed: (string | number)[];
  /** The steps that lead nowhere. It is empty if the whole path exists. */
  rest: FieldPath;
}

export function descend(root: YamlNode, path: FieldPath): Descent {
  const descent: Descent = { nodes: [root], followed: [], rest: path };
  for (let node = root; descent.rest.length > 0 && node.type !== 'scalar';) {
    const parts = node.type === 'mapping' ? node.entries : candidatesAmong(node.items, descent.rest[0]!);
    const step = firstStep<string | number>(parts, descent.rest);
    if (step === undefined) break;
    node = (parts as Map<string | number, YamlNode>).get(step.key)!;
    descent.nodes.push(node);
    descent.followed.push(step.key);
    descent.rest = step.rest;
  }
  return descent;
}

/** The items that a step may mean. An index needs no others, which keeps many lookups in one long list linear. */
function candidatesAmong(items: readonly YamlNode[], step: string | number): Map<number, YamlNode> {
  if (typeof step !== 'number') return new Map(items.entries());
  return new Map(items[step] === undefined ? [] : [[step, items[step]]]);
}

/**
 * Finds the part of a collection that a path starts with. The server does not always bracket a key that holds dots, so a
 * key may span several steps. An item is named by its index, its name, or its keys, as in `[name="app"]`.
 */
export function firstStep<Key extends string | number>(
  parts: ReadonlyMap<Key, YamlNode>,
  path: FieldPath,
): { key: Key; rest: FieldPath } | undefined {
  const first = String(path[0]);
  const [sample] = parts.keys();
  if (typeof sample === 'number') {
    const key = /^\d+$/.test(first) ? (Number(first) as Key) : [...parts].find(([, item]) => isNamed(item, first))?.[0];
    return key !== undefined && parts.has(key) ? { key, rest: path.slice(1) } : undefined;
  }
  const steps = path
    .map((_, last) => ({ key: path.slice(0, last + 1).join('.') as Key, rest: path.slice(last + 1) }))
    .filter(({ key }) => parts.has(key));
  // With the keys `a` and `a.b`, the path `a.b` cannot go on inside a scalar `a`.
  return steps.find(({ key, rest }) => rest.length === 0 || parts.get(key)!.type !== 'scalar') ?? steps[0];
}

function isNamed(item: YamlNode, selector: string): boolean {
  return selector.split(',').every((pair) => {
    const [, key = 'name', quoted = ''] = /^(?:([^=]*)=)?(.*)$/s.exec(pair)!;
    const field = item.type === 'mapping' ? item.entries.get(key) : item;
    // The server names a port by its protocol too, which a manifest may leave to the default.
    if (field === undefined) return key === 'protocol';
    return field.type === 'scalar' && field.text === quoted.replace(/^"(.*)"$/s, '$1');
  });
}
