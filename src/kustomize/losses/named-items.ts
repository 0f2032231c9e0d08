import type { YamlNode } from '../../yaml/nodes.js';
import { child, textOf } from '../resource/tree.js';

export function nameOf(item: YamlNode): string {
  return textOf(child(item, 'name'));
}

export function itemsOf(list: YamlNode | undefined): readonly YamlNode[] {
  return list?.type === 'sequence' ? list.items : [];
}

/** The index of the first item of each name. */
export function positionsOf(items: readonly YamlNode[]): Map<string, number> {
  const positions = new Map<string, number>();
  items.forEach((item, index) => positions.has(nameOf(item)) || positions.set(nameOf(item), index));
  return positions;
}
