// Tests to give `waitFor`, as `wait --for` does.
import { isJsonObject, type Json } from '../core/data.js';
import { KeelsonError } from '../core/errors.js';
import type { DeepReadonly, ObjectBase } from '../core/object.js';
import { goText } from './go-text.js';
import { jsonPath } from './json-path.js';

type ObjectTest = (object: DeepReadonly<ObjectBase>) => boolean;

/**
 * Tests for a condition, in any letter case. One that its controller wrote for an earlier generation does not count.
 *
 * @example
 * await waitFor(kube, web, { until: hasCondition('Available') });
 */
export function hasCondition(type: string, status: string = 'True'): ObjectTest {
  const says = (text: Json | undefined, wanted: string): boolean =>
    typeof text === 'string' && text.toLowerCase() === wanted.toLowerCase();
  return (object) => {
    const { conditions, observedGeneration } = (object as { status?: Record<string, Json> | null }).status ?? {};
    const all = Array.isArray(conditions) ? conditions.filter(isJsonObject) : [];
    const condition = all.find((each) => says(each['type'], type));
    const observed = condition?.['observedGeneration'] ?? observedGeneration;
    const isStale = typeof observed === 'number' && observed < (object.metadata.generation ?? 0);
    return !isStale && says(condition?.['status'], status);
  };
}

/**
 * Tests that a JSONPath finds one value, and if `expected` is given, that it reads the same as that.
 *
 * @example
 * await waitFor(kube, pod, { until: hasValue('.status.phase', 'Running') });
 */
export function hasValue(path: string, expected?: string | number | bigint | boolean): ObjectTest {
  const find = jsonPath(path);
  return (object) => {
    const [value, ...others] = find(object);
    if (others.length > 0) throw new KeelsonError(`JSONPath ${JSON.stringify(path)} finds more than one value`);
    if (value === undefined || expected === undefined) return value !== undefined;
    if (typeof value === 'object' && value !== null)
      throw new KeelsonError(`JSONPath ${JSON.stringify(path)} finds a mapping or a list, which cannot be compared`);
    return goText(value).trim() === goText(expected).trim();
  };
}
