// The entries of `x-kubernetes-validations`, as a part of the CRD that has them.
import type { Field } from '../../field.js';
import { oneOf } from '../../rules/combinators.js';
import { schemaAtJsonPath } from './field-paths.js';
import type { SchemaNode } from './schema-node.js';

const LINE_BREAK = /[\n\r]/;

export async function checkValidationRule(entry: Field, node: SchemaNode): Promise<void> {
  const [rule, message, fieldPath] = [entry.at('rule'), entry.at('message'), entry.at('fieldPath')];
  if (rule.text.trim() === '') rule.refuse('is required');
  for (const text of [message, entry.at('messageExpression')])
    if (!text.isEmpty && text.text.trim() === '') text.refuse('may not be blank');
  if (LINE_BREAK.test(message.text.trim())) message.refuse('may not have a line break');
  if (message.isEmpty && LINE_BREAK.test(rule.text.trim()))
    message.refuse('is required when the rule has a line break');
  oneOf('FieldValueDuplicate', 'FieldValueForbidden', 'FieldValueInvalid', 'FieldValueRequired')(entry.at('reason'));
  if (LINE_BREAK.test(fieldPath.text) || schemaAtJsonPath(fieldPath.text, node.schema) === undefined)
    fieldPath.refuseValue("is not the path of a field below the rule's schema, such as .replicas or ['a.b']");
  await checkSyntax(rule);
  await checkSyntax(entry.at('messageExpression'));
}

async function checkSyntax(expression: Field): Promise<void> {
  if (expression.text.trim() === '') return;
  const { celSyntaxFault } = await import('../../../cel/syntax.js');
  const fault = celSyntaxFault(expression.text);
  if (fault?.isCertain) expression.refuse(`is not valid CEL: ${fault.message}`);
  else if (fault) expression.refuse(`could not be compiled: ${fault.message}`, 'cel-unsupported');
}
