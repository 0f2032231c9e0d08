import { compareBytewise, getOwn, isJsonObject, type Json, jsonEqual } from '../../core/json/data.js';
import type { FieldPath } from '../../core/json/field-path.js';
import { alignLists } from '../../patch/align-lists.js';

/**
 * The fields in which two values differ. A field that only one of them has is one path, however much it holds. An
 * item of a list has its newer index, or its older one if it was removed.
 */
export function changedPaths(before: Json | undefined, after: Json | undefined, path: FieldPath = []): FieldPath[] {
  if (isJsonObject(before) && isJsonObject(after)) {
    const keys = [...new Set([...Object.keys(before), ...Object.keys(after)])].sort(compareBytewise);
    return keys.flatMap((key) => changedPaths(getOwn(before, key), getOwn(after, key), [...path, key]));
  }
  if (jsonEqual(before, after)) return [];
  return Array.isArray(before) && Array.isArray(after) ? changedItems(before, after, path) : [path];
}

/** One inserted item is one path, and the items that it shifts are none. A list with too many changes is one path. */
function changedItems(before: Json[], after: Json[], path: FieldPath): FieldPath[] {
  const itemAt = (list: Json[], index: number | undefined): Json | undefined =>
    index === undefined ? undefined : list[index];
  const pairs = alignLists(before, after);
  return (
    pairs?.flatMap(([older, newer]) =>
      changedPaths(itemAt(before, older), itemAt(after, newer), [...path, (newer ?? older)!]),
    ) ?? [path]
  );
}
