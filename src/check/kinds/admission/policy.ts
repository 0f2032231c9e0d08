// ValidatingAdmissionPolicies and their bindings.
import { isReservedWord } from '../../../cel/values/escapes.js';
import { isLabelKey } from '../../../core/names.js';
import { byteLength } from '../../../core/text.js';
import type { Field } from '../../field.js';
import {
  atMostItems,
  each,
  fields,
  oneOf,
  present,
  required,
  type Rule,
  satisfies,
  unique,
  unlessEmpty,
} from '../../rules/combinators.js';
import { DNS_1035_LABEL, DNS_SUBDOMAIN, dnsSubdomain, hasFormat, KIND, pathSegment } from '../../rules/formats.js';
import { labelSelector } from '../../rules/metadata.js';
import { atLeastOneOf } from '../../rules/unions.js';
import type { KindRules } from '../kind-rules.js';
import { checkPolicyExpressions } from './expressions.js';
import { failurePolicy, matchConditions, matchPolicy, notBlank, ruleWithOperations } from './match.js';

const MAX_AUDIT_EXPRESSION_BYTES = 5 * 1024;

const resourceRules: Rule = each(ruleWithOperations, { resourceNames: [each(pathSegment), unique()] });

const matchResources: Rule = fields({
  matchPolicy,
  namespaceSelector: labelSelector,
  objectSelector: labelSelector,
  resourceRules,
  excludeResourceRules: resourceRules,
});

const paramKind: Rule = fields({
  apiVersion: required(
    satisfies(({ text }) => {
      const slash = text.indexOf('/');
      return (
        (slash <= 0 || DNS_SUBDOMAIN.accepts(text.slice(0, slash))) && DNS_1035_LABEL.accepts(text.slice(slash + 1))
      );
    }, 'is not an API version, such as v1 or example.com/v1'),
  ),
  kind: required(hasFormat(KIND)),
});

const validation: Rule = fields({
  expression: required(notBlank),
  message: unlessEmpty(
    notBlank,
    satisfies(({ text }) => !/[\r\n]/.test(text.trim()), 'has a line break'),
  ),
  messageExpression: unlessEmpty(notBlank),
  reason: oneOf('Forbidden', 'Invalid', 'RequestEntityTooLarge'),
});

const auditAnnotation: Rule = fields({
  key: satisfies(
    ({ text }) => !text.includes('/') && isLabelKey(text),
    `is not a key that can follow the policy's name: up to 63 letters, digits, "-", "_" and "."`,
  ),
  valueExpression: required(
    notBlank,
    satisfies(
      ({ text }) => byteLength(text.trim()) <= MAX_AUDIT_EXPRESSION_BYTES,
      `is longer than ${MAX_AUDIT_EXPRESSION_BYTES} bytes`,
    ),
  ),
});

const variable: Rule = fields({
  name: required(
    satisfies(({ text }) => /^[a-z_]\w*$/i.test(text) && !isReservedWord(text), 'is not a CEL identifier'),
  ),
  expression: required(notBlank),
});

export const ADMISSION_POLICY: KindRules = {
  isClusterScoped: true,
  validate: fields({
    spec: fields(
      {
        failurePolicy,
        paramKind,
        matchConstraints: present(matchResources, { resourceRules: required() }),
        matchConditions,
        variables: each(variable),
        validations: each(validation),
        auditAnnotations: [atMostItems(20), each(auditAnnotation), unique('key')],
      },
      atLeastOneOf('validations', 'auditAnnotations'),
    ),
  }),
  validateCel: checkPolicyExpressions,
};

export const ADMISSION_POLICY_BINDING: KindRules = {
  isClusterScoped: true,
  validate: fields({
    spec: fields({
      policyName: required(dnsSubdomain),
      paramRef: fields(
        { name: pathSegment, selector: labelSelector, parameterNotFoundAction: required(oneOf('Allow', 'Deny')) },
        (reference) => {
          if (reference.at('name').isEmpty !== reference.at('selector').isSet)
            reference.refuse('needs either a name or a selector, and not both');
        },
      ),
      matchResources,
      validationActions: required(each(oneOf('Deny', 'Warn', 'Audit')), unique(), checkActions),
    }),
  }),
};

function checkActions(actions: Field): void {
  const names = actions.parts.map(({ text }) => text);
  if (names.includes('Deny') && names.includes('Warn')) actions.refuse('may not have both Deny and Warn');
}
