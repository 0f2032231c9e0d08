// The CEL expressions of admission policies and webhooks. The server type-checks them, and keelson reads only their syntax.
import type { Field } from './field.js';
import { rulesOfKind } from './kinds/families.js';

/** Loads the CEL parser only for an object that has expressions. */
export async function checkExpressions(object: Field): Promise<void> {
  const { subject } = object;
  const expressions = (rulesOfKind(subject.object)?.expressionsOf?.(object) ?? []).filter(
    ({ text }) => text.trim() !== '',
  );
  if (expressions.length === 0) return;
  const { celSyntaxFault } = await import('../cel/syntax.js');
  let firstUnchecked: Field | undefined;
  for (const expression of expressions) {
    const fault = celSyntaxFault(expression.text);
    if (fault?.isCertain)
      expression.refuse(`is not a CEL expression${expression.isSecret ? '' : `: ${fault.message}`}`);
    else firstUnchecked ??= expression;
  }
  if (firstUnchecked !== undefined)
    subject.report(
      'cel-unsupported',
      firstUnchecked.path,
      "the names and types in this object's CEL expressions were not checked",
    );
}
