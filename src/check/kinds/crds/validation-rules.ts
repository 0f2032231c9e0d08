// The entries of `x-kubernetes-validations`, as a part of the CRD that has them.
import { schemaAtJsonPath } from '../../../schema/json-path.js';
import type { SchemaNode } from '../../../schema/schema-node.js';
import type { Field } from '../../field.js';
import { reportCompileError } from '../../rules/cel.js';
import { oneOf } from '../../rules/combinators.js';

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

  const { compiledRulesOf } = await import('../../custom/compiled-rules.js');
  const compiled = compiledRulesOf(node.schema, node.parent === undefined)[Number(entry.key)]!;
  for (const name of ['rule', 'messageExpression'] as const) {
    const [expression, fault] = [entry.at(name), compiled[name]];
    if (fault instanceof Error && expression.text.trim() !== '') reportCompileError(expression, fault);
  }
  if (compiled.rule instanceof Error) return;
  const list = node.closest(
    ({ keyword, parent }) => keyword === 'items' && parent!.schema['x-kubernetes-list-type'] !== 'map',
  );
  if (!compiled.rule.analysis.uses.has('oldSelf')) {
    if (entry.at('optionalOldSelf').isSet && entry.subject.minorVersion >= 30)
      entry.at('optionalOldSelf').refuse('may be set only if the rule reads oldSelf');
  } else if (list !== undefined) {
    rule.refuse(
      'may not read oldSelf inside a list whose x-kubernetes-list-type is not map, since no item has an older self',
    );
  }
}
