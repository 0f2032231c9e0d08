// What the default admission plugins Priority and RuntimeClass refuse in a Pod, whatever classes its cluster has.
import type { Field } from '../../field.js';
import { oneOf } from '../../rules/combinators.js';

/** The highest value that a PriorityClass may have, unless it is one of the system's. */
export const MAX_USER_PRIORITY: number = 1_000_000_000;

/** The PriorityClasses that every cluster has, with their values. */
export const SYSTEM_PRIORITIES: ReadonlyMap<string, number> = new Map([
  ['system-cluster-critical', 2_000_000_000],
  ['system-node-critical', 2_000_001_000],
]);

export function checkAdmission(spec: Field): void {
  checkPriority(spec);
  if (spec.at('overhead').isSet && !spec.at('runtimeClassName').isSet)
    spec.at('overhead').refuse("may not be set: the server copies it from the Pod's RuntimeClass");
}

function checkPriority(spec: Field): void {
  const [className, priority, policy] = [
    spec.at('priorityClassName'),
    spec.at('priority'),
    spec.at('preemptionPolicy'),
  ];
  // No one can create a class with this prefix.
  if (className.text.startsWith('system-')) oneOf(...SYSTEM_PRIORITIES.keys())(className);
  // A default cluster has no `globalDefault` class, so a Pod with no class has the priority 0.
  const known = className.isEmpty ? 0 : SYSTEM_PRIORITIES.get(className.text);
  const problem = "is not that of the Pod's PriorityClass; set priorityClassName instead";
  if (priority.isSet && (known === undefined ? priority.number > MAX_USER_PRIORITY : priority.number !== known))
    priority.refuseValue(problem);
  if (known !== undefined && policy.text === 'Never') policy.refuseValue(problem);
}
