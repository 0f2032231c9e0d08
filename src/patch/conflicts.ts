import { getOwn, isJsonObject, type Json, jsonEqual, type JsonObject } from '../core/json/data.js';
import type { FieldPath } from '../core/json/field-path.js';
import type { MergeRules } from '../schema/merge-rules.js';

/** The paths at which two strategic patches of one object set different values: apimachinery's `MergingMapsHaveConflicts`. */
export function conflictsBetween(
  ours: JsonObject,
  theirs: JsonObject,
  rules: MergeRules,
  path: FieldPath = [],
): FieldPath[] {
  if (ours['$patch'] !== theirs['$patch']) return [path];
  return Object.entries(ours).flatMap(([key, value]) => {
    const other = getOwn(theirs, key);
    const isDirective = key === '$retainKeys' || key.startsWith('$setElementOrder/');
    return other === undefined || isDirective ? [] : conflictsIn(value, other, rules.field(key), [...path, key]);
  });
}

function conflictsIn(ours: Json, theirs: Json, rules: MergeRules, path: FieldPath): FieldPath[] {
  if (isJsonObject(ours) && isJsonObject(theirs)) return conflictsBetween(ours, theirs, rules, path);
  if (!Array.isArray(ours) || !Array.isArray(theirs) || !rules.merge) return jsonEqual(ours, theirs) ? [] : [path];
  const { mergeKey } = rules;
  if (mergeKey === undefined) return [];
  const theirItems = new Map(theirs.filter(isJsonObject).map((item) => [getOwn(item, mergeKey), item]));
  return ours.filter(isJsonObject).flatMap((item) => {
    const other = theirItems.get(getOwn(item, mergeKey));
    return other === undefined ? [] : conflictsBetween(item, other, rules, [...path, item[mergeKey] as string]);
  });
}
