// Where a Pod may run: its affinity, tolerations and topology spread.
import type { Field } from '../../field.js';
import {
  all,
  atLeast,
  between,
  each,
  fields,
  oneOf,
  refuseRepeats,
  required,
  type Rule,
  unique,
  unlessEmpty,
} from '../../rules/combinators.js';
import { dnsLabel, dnsSubdomain, labelValue, qualifiedName } from '../../rules/formats.js';
import { labels, labelSelector } from '../../rules/metadata.js';
import { nodeSelector, nodeSelectorTerm } from '../../rules/node-selector.js';

const weight = between(1, 100);
const inclusionPolicy = oneOf('Honor', 'Ignore');

/** The keys of the Pod's own labels that a term adds to its selector. */
function checkLabelKeys(term: Field): void {
  const [matching, mismatching] = [term.at('matchLabelKeys'), term.at('mismatchLabelKeys')];
  for (const keys of [matching, mismatching]) {
    if (!keys.isEmpty && !term.at('labelSelector').isSet)
      keys.given(term.at('labelSelector')).refuse('needs a labelSelector beside it');
    for (const key of keys.parts) qualifiedName(key);
  }
  const mismatched = new Set(mismatching.parts.map(({ text }) => text));
  for (const key of matching.parts) if (mismatched.has(key.text)) key.refuseValue('is in mismatchLabelKeys too');
}

/**
 * Refuses a key of `matchLabelKeys` that the selector names already. As it creates a Pod, the server adds a requirement
 * for each such key that the Pod has as a label, and then looks for keys that are there twice. So one mention passes in
 * a template, unless `isMerged` is false, as for topology spread before Kubernetes 1.34.
 */
function checkKeysAreNew(term: Field, isMerged: boolean): void {
  const keys = term.at('matchLabelKeys').parts;
  if (keys.length === 0) return;
  const [selector, { root }] = [term.at('labelSelector'), term];
  const isNewPod = term.subject.object.kind === 'Pod' && root.old === undefined;
  const added = keys.filter(({ text }) => isNewPod && isMerged && root.at('metadata', 'labels', text).isSet);
  const mentions = new Map<string, number>();
  for (const key of [
    ...selector.at('matchLabels').parts.map((label) => String(label.key)),
    ...selector.at('matchExpressions').parts.map((requirement) => requirement.at('key').text),
    ...added.map(({ text }) => text),
  ])
    mentions.set(key, (mentions.get(key) ?? 0) + 1);
  for (const key of keys)
    if ((mentions.get(key.text) ?? 0) > (isMerged ? 1 : 0)) key.refuseValue('is a key of the labelSelector already');
}

const podAffinityTerm = fields(
  { labelSelector, namespaceSelector: labelSelector, namespaces: each(dnsLabel), topologyKey: required(qualifiedName) },
  checkLabelKeys,
  (term) => checkKeysAreNew(term, true),
);

const podAffinity = fields({
  requiredDuringSchedulingIgnoredDuringExecution: each(podAffinityTerm),
  preferredDuringSchedulingIgnoredDuringExecution: each({ weight, podAffinityTerm }),
});

const affinity = fields({
  nodeAffinity: fields({
    requiredDuringSchedulingIgnoredDuringExecution: nodeSelector,
    preferredDuringSchedulingIgnoredDuringExecution: each({ weight, preference: nodeSelectorTerm }),
  }),
  podAffinity,
  podAntiAffinity: podAffinity,
});

export const tolerations: Rule = each(
  {
    key: unlessEmpty(qualifiedName),
    operator: unlessEmpty(oneOf('Equal', 'Exists')),
    effect: unlessEmpty(oneOf('NoSchedule', 'PreferNoSchedule', 'NoExecute')),
  },
  (toleration) => {
    const [operator, value, effect] = [toleration.at('operator'), toleration.at('value'), toleration.at('effect')];
    if (operator.text !== 'Exists') {
      labelValue(value);
      if (toleration.at('key').isEmpty)
        operator.given(toleration.at('key')).refuse('must be Exists when there is no key');
    } else if (!value.isEmpty) value.given(operator).refuse('may not be set with the operator Exists');
    if (toleration.at('tolerationSeconds').isSet && effect.text !== 'NoExecute')
      effect.given(toleration.at('tolerationSeconds')).refuse('must be NoExecute when tolerationSeconds is set');
  },
);

const topologySpreadConstraints = all(
  each(
    {
      maxSkew: atLeast(1),
      topologyKey: required(),
      whenUnsatisfiable: required(oneOf('DoNotSchedule', 'ScheduleAnyway')),
      minDomains: atLeast(1),
      nodeAffinityPolicy: inclusionPolicy,
      nodeTaintsPolicy: inclusionPolicy,
      labelSelector,
    },
    checkLabelKeys,
    (constraint) => {
      checkKeysAreNew(constraint, constraint.subject.minorVersion >= 34);
      const minDomains = constraint.at('minDomains');
      if (minDomains.isSet && constraint.at('whenUnsatisfiable').text === 'ScheduleAnyway')
        minDomains.given(constraint.at('whenUnsatisfiable')).refuse('needs whenUnsatisfiable: DoNotSchedule');
    },
  ),
  ({ parts }) =>
    refuseRepeats(parts, 'topologyKey', 'is the key of another constraint with the same whenUnsatisfiable', [
      'whenUnsatisfiable',
    ]),
);

/** Takes a Pod's spec. */
export const scheduling: Rule = fields({
  affinity,
  nodeName: unlessEmpty(dnsSubdomain),
  nodeSelector: labels,
  preemptionPolicy: oneOf('PreemptLowerPriority', 'Never'),
  priorityClassName: unlessEmpty(dnsSubdomain),
  schedulingGates: [each({ name: qualifiedName }), unique('name')],
  tolerations,
  topologySpreadConstraints,
});
