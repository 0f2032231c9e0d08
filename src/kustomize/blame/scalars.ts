import { compareBytewise } from '../../core/json/data.js';
import type { FieldPath } from '../../core/json/field-path.js';
import type { ScalarNode, YamlNode } from '../../yaml/nodes.js';

/** Each scalar of a tree at `path`, with its own path, and whether it is within braces or brackets. Keys are sorted. */
export function* scalarsIn(
  node: YamlNode,
  path: FieldPath,
  inFlow: boolean = false,
): Generator<[FieldPath, ScalarNode, boolean]> {
  if (node.type === 'scalar') {
    yield [path, node, inFlow];
    return;
  }
  const parts =
    node.type === 'sequence' ? node.items.entries() : [...node.entries].sort(([a], [b]) => compareBytewise(a, b));
  for (const [key, part] of parts) yield* scalarsIn(part, [...path, key], inFlow || node.flow);
}
