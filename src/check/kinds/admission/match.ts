// Which requests a webhook or an admission policy applies to.
import type { Field } from '../../field.js';
import {
  all,
  atMostItems,
  each,
  fields,
  oneOf,
  required,
  type Rule,
  satisfies,
  unique,
} from '../../rules/combinators.js';
import { qualifiedName } from '../../rules/formats.js';
import { wildcardAlone } from '../../rules/unions.js';

export const failurePolicy: Rule = oneOf('Fail', 'Ignore');
export const matchPolicy: Rule = oneOf('Equivalent', 'Exact');

export const notBlank: Rule = satisfies(({ text }) => text.trim() !== '', 'is blank');

export const matchConditions: Rule = all(
  atMostItems(64),
  each({ name: required(qualifiedName), expression: required(notBlank) }),
  unique('name'),
);

export const ruleWithOperations: Rule = fields({
  operations: required(wildcardAlone, each(oneOf('CREATE', 'UPDATE', 'DELETE', 'CONNECT', '*'))),
  apiGroups: required(wildcardAlone),
  apiVersions: required(wildcardAlone, each(required())),
  resources: required(each(required()), checkOverlaps),
  scope: oneOf('Cluster', 'Namespaced', '*'),
});

/** Refuses a resource that a wildcard covers. The server looks only for some of them, by their order in the list. */
function checkOverlaps({ parts }: Field): void {
  const earlier = new Set<string>();
  for (const resource of parts.filter(({ text }) => text.includes('/'))) {
    const slash = resource.text.indexOf('/');
    const wildcards = [`${resource.text.slice(0, slash)}/*`, `*${resource.text.slice(slash)}`];
    if (resource.text === '*/*' && parts.length > 1) resource.refuseValue('may have no other item beside it');
    else if (wildcards.some((wildcard) => earlier.has(wildcard)))
      resource.refuseValue('is covered by a wildcard before it');
    earlier.add(resource.text);
  }
  const last = parts.findLast(({ text }) => text !== '' && !text.includes('/'));
  if (last && last.text !== '*' && parts.some(({ text }) => text === '*')) last.refuseValue('is covered by "*"');
}
