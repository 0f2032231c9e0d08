// Reads what `resource/history.ts` has recorded.
import { addToGroup } from '../../core/json/data.js';
import type { FieldPath } from '../../core/json/field-path.js';
import type { SourceLocation } from '../../core/source.js';
import { descend, firstStep } from '../../yaml/find-node.js';
import { locate, type Place, type YamlNode } from '../../yaml/nodes.js';
import { isSamePlace } from '../resource/history.js';

/** The places of a scalar's writes, the last first. A value may be derived from one write twice; that is given once. */
export function writesTo(node: Place): Place[] {
  const writes: Place[] = [];
  const visited = new Map<Place['earlier'], Place[]>();
  for (const pending = [node]; pending.length > 0;) {
    const place = pending.pop()!;
    const alike = visited.get(place.earlier) ?? [];
    if (alike.some((other) => isSamePlace(other, place))) continue;
    if (alike.length === 0) pending.push(...(place.earlier ?? []).toReversed());
    addToGroup(visited, place.earlier, place);
    const write = authored(place);
    if (writes.length === 0 || !isSamePlace(writes.at(-1)!, write)) writes.push(write);
  }
  return writes;
}

/** The place in an author's file. What a chart or a function printed is placed at the entry that ran it. */
export function authored(place: Place): Place {
  const { origin } = place.source;
  return origin?.is === 'output' ? authored(origin.entry) : place;
}

/** A field that a build has removed: what it held, its path, and the instruction that removed it. */
export interface RemovedField {
  node: YamlNode;
  path: FieldPath;
  cause: Place;
}

/** Finds the removal that accounts for an absent field. The field may have gone by itself, or with an ancestor. */
export function removalOf(root: YamlNode, path: FieldPath): RemovedField | undefined {
  const { nodes, followed, rest } = descend(root, path);
  for (const [depth, parent] of [...nodes.entries()].toReversed()) {
    const below = [...followed.slice(depth), ...rest];
    for (const { key, node, cause } of parent.type === 'scalar' ? [] : (parent.removed ?? []).toReversed()) {
      const step = firstStep(new Map([[key, node]]), below);
      if (step === undefined) continue;
      const above = [...followed.slice(0, depth), key];
      const inside = descend(node, step.rest);
      if (inside.rest.length === 0) return { node: inside.nodes.at(-1)!, path: [...above, ...inside.followed], cause };
      const sooner = removalOf(node, step.rest);
      if (sooner !== undefined) return { ...sooner, path: [...above, ...sooner.path] };
    }
  }
  return undefined;
}

/** The line that set a field. For an absent field, the line that removed it, or else that of its nearest ancestor. */
export function whereToEdit(root: YamlNode, path: FieldPath): SourceLocation {
  const { nodes, rest } = descend(root, path);
  const removal = rest.length === 0 ? undefined : removalOf(root, path);
  return locate(authored(removal?.cause ?? nodes.at(-1)!));
}
