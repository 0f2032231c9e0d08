import { didYouMean } from '../../../core/suggest.js';
import type { Field } from '../../field.js';
import { all, each, fields, oneOf, onUpdate, required, type Rule, when } from '../../rules/combinators.js';
import { keyHasFormat, QUALIFIED_NAME } from '../../rules/formats.js';
import { valuesFitOperator } from '../../rules/metadata.js';
import { isExtended, nonNegativeQuantity, roundedAmounts, wholeQuantity } from '../../rules/resource-lists.js';
import type { KindRules } from '../kind-rules.js';

const withRequestsAndLimits = (name: string): string[] => [name, `requests.${name}`, `limits.${name}`];

const POD_RESOURCES = ['pods', ...['cpu', 'memory'].flatMap(withRequestsAndLimits)];
const COUNTS = `pods services services.nodeports services.loadbalancers replicationcontrollers resourcequotas secrets
  configmaps persistentvolumeclaims`.split(/\s+/);

const QUOTA_RESOURCES = [
  ...new Set([...COUNTS, ...POD_RESOURCES, ...withRequestsAndLimits('ephemeral-storage'), 'requests.storage']),
];

/** Each scope, with the standard resources that it can limit. */
const SCOPES = new Map([
  ['BestEffort', ['pods']],
  ['NotBestEffort', POD_RESOURCES],
  ['Terminating', POD_RESOURCES],
  ['NotTerminating', POD_RESOURCES],
  ['PriorityClass', POD_RESOURCES],
  ['CrossNamespacePodAffinity', POD_RESOURCES],
  ['VolumeAttributesClass', ['persistentvolumeclaims', 'requests.storage']],
]);

/** Whether a name is one of those that a quota may have with no domain. */
export function isStandardQuotaResource(name: string): boolean {
  return QUOTA_RESOURCES.includes(name) || /^(?:requests\.)?hugepages-/.test(name);
}

const scope: Rule = required(oneOf(...SCOPES.keys()), (field) => {
  if (field.text === 'VolumeAttributesClass' && field.subject.minorVersion < 33)
    field.refuseValue('needs Kubernetes 1.33');
});

const amount: Rule = all(keyHasFormat(QUALIFIED_NAME), nonNegativeQuantity, (field) => {
  const name = String(field.key);
  if (!name.includes('/') && !isStandardQuotaResource(name)) {
    const advice = didYouMean(name, QUOTA_RESOURCES) || '; objects are counted as in count/deployments.apps';
    field.refuse(`a quota has no such resource${advice}`);
  }
  const isDevice = isExtended(name) && !name.startsWith('requests.') && QUALIFIED_NAME.accepts(`requests.${name}`);
  if (COUNTS.includes(name) || isDevice) wholeQuantity(field);
});

const scopeRequirement: Rule = all(
  { scopeName: scope, operator: required(oneOf('In', 'NotIn', 'Exists', 'DoesNotExist')) },
  valuesFitOperator,
  when((requirement) => !requirement.at('scopeName').text.endsWith('Class'), { operator: oneOf('Exists') }),
);

export const RESOURCE_QUOTA: KindRules = {
  hasQualifiedFinalizers: true,
  defaults: fields({ spec: fields({ hard: roundedAmounts }) }),
  validate: fields({
    spec: fields(
      {
        hard: each(amount),
        scopes: [each(scope), onUpdate(checkSameScopes)],
        scopeSelector: fields({ matchExpressions: each(scopeRequirement) }),
      },
      (spec) => {
        const selected = spec.at('scopeSelector', 'matchExpressions').parts.map((part) => part.at('scopeName'));
        for (const scopes of [spec.at('scopes').parts, selected]) checkScopesFit(scopes, spec.at('hard'));
      },
    ),
  }),
};

function checkScopesFit(scopes: readonly Field[], hard: Field): void {
  const known = new Map(scopes.filter(({ text }) => SCOPES.has(text)).map((field) => [field.text, field]));
  for (const name of known.keys()) {
    known.get(`Not${name}`)?.refuseValue(`may not be set beside ${name}`);
    for (const entry of hard.parts.filter(({ key }) => isStandardQuotaResource(String(key))))
      if (!SCOPES.get(name)!.includes(String(entry.key))) entry.refuse(`cannot be limited in the scope ${name}`);
  }
}

function checkSameScopes(scopes: Field): void {
  const setOf = ({ parts }: Field): string => [...new Set(parts.map(({ text }) => text))].sort().join();
  if (setOf(scopes) !== setOf(scopes.old!))
    scopes.refuse('cannot be changed once the quota exists; it would have to be created again', 'immutable');
}
