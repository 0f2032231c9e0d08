// What the default admission plugins Priority and RuntimeClass refuse in a Pod, whatever classes its cluster has.
import type { Field } from '../../field.js';
import { oneOf } from '../../rules/combinators.js';

const MAX_USER_PRIORITY = 1_000_000_000;

/** The priorities that are known without a cluster, by class. A default cluster has no `globalDefault` class. */
const PRIORITIES = new Map([
  ['', 0],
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
  if (className.text.startsWith('system-')) oneOf(...PRIORITIES.keys())(className);
  const known = PRIORITIES.get(className.text);
  const problem = "is not that of the Pod's PriorityClass; set priorityClassName instead";
  if (priority.isSet && (known === undefined ? priority.number > MAX_USER_PRIORITY : priority.number !== known))
    priority.refuseValue(problem);
  if (known !== undefined && policy.text === 'Never') policy.refuseValue(problem);
}
