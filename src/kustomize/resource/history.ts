// Provenance. Every write to an object's nodes is recorded here, with the place of the instruction that caused it. A
// scalar's own place is that of its last write, and its `earlier` places lead back to the first. `blame/` reads them.
import type { MappingNode, Place, ScalarNode, SequenceNode, YamlNode } from '../../yaml/nodes.js';

/** The `earlier` of a scalar that was created only to be written to. Its own place is no part of any history. */
export const UNWRITTEN: readonly Place[] = [];

/** Records that `cause` has written a scalar. `madeFrom` are the values that it copied, or derived the new one from. */
export function recordWrite(node: ScalarNode, cause: Place, ...madeFrom: Place[]): void {
  // kustomize visits many fields twice, which is one write to their author.
  if (isSamePlace(node, cause) && node.earlier !== UNWRITTEN && madeFrom.length === 0) return;
  const overwritten = node.earlier === UNWRITTEN ? [] : [historyOf(node)];
  const copied = madeFrom.map((place): Place => ({ ...historyOf(place), wasCopied: true }));
  node.earlier = [...(cause.earlier ?? []), ...copied, ...overwritten];
  node.source = cause.source;
  node.offset = cause.offset;
}

/** Records that `cause` has copied or moved a whole tree to where it now is. */
export function recordCopy(node: YamlNode, cause: Place): void {
  if (node.type === 'scalar') return recordWrite(node, cause);
  for (const part of partsOf(node).values()) recordCopy(part, cause);
}

/** Gives a scalar another's history. A patch's key that only selects an object or an item is then no write. */
export function keepHistory(node: YamlNode | undefined, original: Place | undefined): void {
  if (node?.type !== 'scalar' || original === undefined) return;
  node.source = original.source;
  node.offset = original.offset;
  node.earlier = original.earlier;
}

/** Records that `cause` has removed a part of a mapping or a list. */
export function recordRemoval(
  parent: MappingNode | SequenceNode,
  key: string | number,
  node: YamlNode,
  cause: Place,
): void {
  (parent.removed ??= []).push({ key, node, cause: historyOf(cause) });
}

/**
 * Records that a tree has taken the position of `old`. Each of its scalars continues the history of the one at the same
 * path, and what it lacks was removed by `cause`. With `onlyIfChanged`, as for the result of a function, which returns
 * whole objects, a scalar that has kept its text was not written at all.
 */
export function recordReplacement(node: YamlNode, old: YamlNode, cause: Place, onlyIfChanged: boolean = false): void {
  if (node === old) return;
  if (node.type === 'scalar' || old.type === 'scalar') {
    if (node.type !== 'scalar' || old.type !== 'scalar' || isSamePlace(node, old)) return;
    if (onlyIfChanged && node.text === old.text) keepHistory(node, old);
    else node.earlier = [...(node.earlier ?? []), historyOf(old)];
    return;
  }
  if (onlyIfChanged) Object.assign(node, { source: old.source, offset: old.offset });
  const successors = byIdentity(node);
  const removed = [...(old.removed ?? [])];
  const keys = [...partsOf(old).keys()];
  for (const [index, [identity, part]] of [...byIdentity(old)].entries()) {
    const successor = successors.get(identity);
    if (successor === undefined) removed.push({ key: keys[index]!, node: part, cause: historyOf(cause) });
    else recordReplacement(successor, part, cause, onlyIfChanged);
  }
  if (removed.length > 0) node.removed = removed;
}

export function partsOf(node: MappingNode | SequenceNode): ReadonlyMap<string | number, YamlNode> {
  return node.type === 'mapping' ? node.entries : new Map(node.items.entries());
}

/** A collection's parts, in order. An item of a list is identified by its name if it has one, and else by its index. */
function byIdentity(node: MappingNode | SequenceNode): ReadonlyMap<string | number, YamlNode> {
  if (node.type === 'mapping') return node.entries;
  const parts = new Map<string | number, YamlNode>();
  for (const [index, item] of node.items.entries()) {
    const name = item.type === 'mapping' ? item.entries.get('name') : undefined;
    parts.set(name?.type === 'scalar' && !parts.has(name.text) ? name.text : index, item);
  }
  return parts;
}

/** A copy of a node's place and history, which later writes to the node do not change. */
export function historyOf({ source, offset, earlier }: Place): Place {
  return { source, offset, earlier };
}

export function isSamePlace(a: Place, b: Place): boolean {
  return a.source === b.source && a.offset === b.offset;
}
