// The objects that govern Pods: quotas, limits, disruption budgets, and classes of priority and runtime.
import type { Field } from '../../field.js';
import {
  atMostOneOf,
  fields,
  immutable,
  oneOf,
  pointerDefaultsTo,
  required,
  type Rule,
  uniqueBy,
} from '../../rules/combinators.js';
import { dnsLabel, PATH_SEGMENT } from '../../rules/formats.js';
import { labels, labelSelector } from '../../rules/metadata.js';
import { overhead } from '../../rules/resource-lists.js';
import type { Family } from '../kind-rules.js';
import { MAX_USER_PRIORITY, SYSTEM_PRIORITIES } from '../pods/admission.js';
import { tolerations } from '../pods/scheduling.js';
import { shareOfPods } from '../workloads/rolling-update.js';
import { LIMIT_RANGE } from './limit-range.js';
import { RESOURCE_QUOTA } from './resource-quota.js';

const uniqueTolerations: Rule = uniqueBy((toleration) =>
  ['key', 'operator', 'value', 'effect'].map((name) => toleration.at(name).text),
);

export const POLICIES: Family = {
  ResourceQuota: RESOURCE_QUOTA,
  LimitRange: LIMIT_RANGE,
  'PodDisruptionBudget.policy': {
    name: PATH_SEGMENT,
    validate: fields({
      spec: fields(
        {
          minAvailable: shareOfPods,
          maxUnavailable: shareOfPods,
          selector: labelSelector,
          unhealthyPodEvictionPolicy: oneOf('IfHealthyBudget', 'AlwaysAllow'),
        },
        atMostOneOf('minAvailable', 'maxUnavailable'),
      ),
    }),
  },
  'PriorityClass.scheduling.k8s.io': {
    isClusterScoped: true,
    hasQualifiedFinalizers: true,
    defaults: fields({ preemptionPolicy: pointerDefaultsTo('PreemptLowerPriority') }),
    validate: fields(
      { value: immutable, preemptionPolicy: [oneOf('PreemptLowerPriority', 'Never'), immutable] },
      checkPriority,
    ),
  },
  'RuntimeClass.node.k8s.io': {
    isClusterScoped: true,
    validate: fields({
      handler: [required(dnsLabel), immutable],
      overhead: fields({ podFixed: overhead }),
      scheduling: fields({ nodeSelector: labels, tolerations: [tolerations, uniqueTolerations] }),
    }),
  },
};

function checkPriority(priorityClass: Field): void {
  const [metadata, value] = [priorityClass.at('metadata'), priorityClass.at('value')];
  const name = metadata.at(metadata.at('name').isEmpty ? 'generateName' : 'name');
  const fixed = SYSTEM_PRIORITIES.get(name.text);
  if (fixed !== undefined) {
    if (value.number !== fixed) value.refuse(`must be ${fixed} for this class of the system`);
    if (priorityClass.at('globalDefault').isTrue)
      priorityClass.at('globalDefault').refuse('may not be true for a class of the system');
  } else if (name.text.startsWith('system-'))
    name.refuseValue('starts with "system-", which Kubernetes keeps for its own classes');
  else if (value.number > MAX_USER_PRIORITY) value.refuseValue(`is more than ${MAX_USER_PRIORITY}`);
}
