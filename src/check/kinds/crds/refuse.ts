import type { FieldPath } from '../../../core/json/field-path.js';
import type { SchemaNode } from '../../../schema/schema-node.js';

/** A group of rules that came after CRDs did. An update is not held to a group that the stored CRD already breaks. */
export type LaterRules = 'structural' | 'type names' | 'set items' | 'list keys' | 'pruned defaults';

/** Reports that the server refuses what is at `path` below the node's schema. */
export type Refuse = (node: SchemaNode, path: FieldPath, problem: string, group?: LaterRules) => void;

export function inGroup(group: LaterRules, refuse: Refuse): Refuse {
  return (node, path, problem) => refuse(node, path, problem, group);
}
