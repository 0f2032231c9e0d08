// Admission webhooks and policies.
import {
  all,
  between,
  each,
  fields,
  oneOf,
  present,
  required,
  type Rule,
  satisfies,
  unique,
} from '../../rules/combinators.js';
import { DNS_1035_LABEL, DNS_SUBDOMAIN, hasFormat } from '../../rules/formats.js';
import { labelSelector } from '../../rules/metadata.js';
import { webhookClientConfig } from '../../rules/webhook-client.js';
import type { Family, KindRules } from '../kind-rules.js';
import { checkWebhookExpressions } from './expressions.js';
import { failurePolicy, matchConditions, matchPolicy, ruleWithOperations } from './match.js';
import { ADMISSION_POLICY, ADMISSION_POLICY_BINDING } from './policy.js';

const webhookName: Rule = hasFormat({
  accepts: (text) => DNS_SUBDOMAIN.accepts(text) && text.split('.').length >= 3,
  description: 'a domain name in lower case with at least three parts, such as pods.example.com',
});

const webhook: Rule = fields({
  name: required(webhookName),
  clientConfig: webhookClientConfig,
  rules: each(ruleWithOperations),
  failurePolicy,
  matchPolicy,
  namespaceSelector: labelSelector,
  objectSelector: labelSelector,
  matchConditions,
  sideEffects: present(oneOf('None', 'NoneOnDryRun')),
  timeoutSeconds: between(1, 30),
  reinvocationPolicy: oneOf('Never', 'IfNeeded'),
  admissionReviewVersions: required(
    each(hasFormat(DNS_1035_LABEL)),
    unique(),
    satisfies(
      ({ parts }) => parts.some(({ text }) => text === 'v1' || text === 'v1beta1'),
      'has neither v1 nor v1beta1',
    ),
  ),
});

const WEBHOOK_CONFIGURATION: KindRules = {
  isClusterScoped: true,
  validate: fields({ webhooks: all(each(webhook), unique('name')) }),
  validateCel: checkWebhookExpressions,
};

export const ADMISSION: Family = {
  'MutatingWebhookConfiguration.admissionregistration.k8s.io': WEBHOOK_CONFIGURATION,
  'ValidatingWebhookConfiguration.admissionregistration.k8s.io': WEBHOOK_CONFIGURATION,
  'ValidatingAdmissionPolicy.admissionregistration.k8s.io': ADMISSION_POLICY,
  'ValidatingAdmissionPolicyBinding.admissionregistration.k8s.io': ADMISSION_POLICY_BINDING,
};
