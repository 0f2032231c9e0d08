// The CEL expressions of webhooks and admission policies, whose names and types the server checks when it stores them.
import type { AdmissionUse } from '../../../cel/admission.js';
import type { Field } from '../../field.js';
import { refuseIfTooNew, reportCompileError } from '../../rules/cel.js';

type Expressions = { field: Field; use: AdmissionUse }[];

export function checkWebhookExpressions(configuration: Field): Promise<void> {
  const expressionsOf = (root: Field): Expressions =>
    root
      .at('webhooks')
      .parts.flatMap((webhook) => inEach(webhook.at('matchConditions'), 'expression', 'matchCondition'));
  return checkExpressions(configuration, expressionsOf, false);
}

export function checkPolicyExpressions(policy: Field): Promise<void> {
  const expressionsOf = (root: Field): Expressions => [
    ...inEach(root.at('spec', 'matchConditions'), 'expression', 'matchCondition'),
    ...inEach(root.at('spec', 'variables'), 'expression', 'variable'),
    ...inEach(root.at('spec', 'validations'), 'expression', 'validation'),
    ...inEach(root.at('spec', 'validations'), 'messageExpression', 'message'),
    ...inEach(root.at('spec', 'auditAnnotations'), 'valueExpression', 'auditAnnotation'),
  ];
  return checkExpressions(policy, expressionsOf, policy.at('spec', 'paramKind').isSet);
}

function inEach(list: Field, name: string, use: AdmissionUse): Expressions {
  return list.parts.map((item) => ({ field: item.at(name), use })).filter(({ field }) => field.text.trim() !== '');
}

async function checkExpressions(
  root: Field,
  expressionsOf: (root: Field) => Expressions,
  hasParams: boolean,
): Promise<void> {
  const expressions = expressionsOf(root);
  if (expressions.length === 0) return;
  const { AdmissionScope } = await import('../../../cel/admission.js');
  const scope = new AdmissionScope(hasParams);
  const stored = new Set(root.old && expressionsOf(root.old).map(({ field }) => field.text));
  for (const { field, use } of expressions) {
    const result = scope.analyze(field.text.trim(), use);
    if (use === 'variable') scope.declare(field.parent!.at('name').text, result);
    if (result instanceof Error) reportCompileError(field, result);
    else refuseIfTooNew(field, result, stored);
  }
}
