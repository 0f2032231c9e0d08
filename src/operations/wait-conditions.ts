// The conditions of `kubectl wait --for=condition=…` and `--for=jsonpath=…`, as tests to give `waitFor`.
import { KeelsonError } from '../core/errors.js';
import type { Json } from '../core/json/data.js';
import type { DeepReadonly, ObjectBase } from '../core/object.js';
import { conditionsOf } from '../status/conditions.js';
import type { Workload } from '../status/workload.js';
import { goText } from './go-text.js';
import { parsePath } from './json-path-parser.js';
import { Search } from './json-path.js';

type ObjectTest = (object: DeepReadonly<ObjectBase>) => boolean;

/**
 * Tests for a condition, in any letter case. One that its controller wrote for an earlier generation does not count.
 *
 * @example
 * await waitFor(kube, web, { until: hasCondition('Available') });
 */
export function hasCondition(type: string, status: string | boolean = true): ObjectTest {
  const says = (text: Json | undefined, wanted: string): boolean =>
    typeof text === 'string' && text.toLowerCase() === wanted.toLowerCase();
  return (object) => {
    const condition = conditionsOf(object).find((each) => says(each.type, type));
    const observed = condition?.observedGeneration ?? (object as Workload).status?.observedGeneration;
    const isStale = typeof observed === 'number' && observed < (object.metadata.generation ?? 0);
    return !isStale && says(condition?.status, String(status));
  };
}

/**
 * Tests that a JSONPath finds one value, and if `expected` is given, that it reads the same as that. A list that is
 * still too short does not pass.
 *
 * @example
 * await waitFor(kube, pod, { until: hasValue('.status.phase', 'Running') });
 */
export function hasValue(path: string, expected?: string | number | bigint | boolean): ObjectTest {
  const steps = parsePath(path);
  const search = new Search(path, 'anything');
  return (object) => {
    const [value, ...others] = search.follow(steps, [object as unknown as Json]);
    if (others.length > 0) throw new KeelsonError(`JSONPath ${JSON.stringify(path)} finds more than one value`);
    if (value === undefined || expected === undefined) return value !== undefined;
    if (typeof value === 'object' && value !== null)
      throw new KeelsonError(`JSONPath ${JSON.stringify(path)} finds a mapping or a list, which cannot be compared`);
    return goText(value).trim() === goText(expected).trim();
  };
}
