// Evaluates a CRD's validation rules (`x-kubernetes-validations`) on an object, with transition rules and ratcheting.
// This file loads CEL, so reach it through `import()`.
import { CelCompileError, CelContext } from '../../cel/compile.js';
import { oneLine } from '../../core/errors.js';
import type { Json } from '../../core/json/data.js';
import type { FieldPath } from '../../core/json/field-path.js';
import { byteLength, shortened } from '../../core/text.js';
import { stepsOfJsonPath } from '../../schema/json-path.js';
import type { OpenApiSchema } from '../../schema/open-api.js';
import { hasCelRules, hasPassword } from '../../schema/schema-node.js';
import { schemaOfField } from '../../schema/structural.js';
import type { Subject } from '../subject.js';
import { type CompiledRule, compiledRulesOf, type ValidationRule } from './compiled-rules.js';
import { Correlation } from './correlation.js';

const MAX_MESSAGE_BYTES = 5 * 1024;
const LONGEST_QUOTED_RULE = 200;
const MAX_FIELDS_READ = 10;

const REASONS = new Map<string | undefined, string>([
  ['FieldValueDuplicate', 'is a duplicate: '],
  ['FieldValueForbidden', 'is forbidden: '],
  ['FieldValueRequired', 'is required: '],
]);

/** A part of the object, with its schema and its place. */
interface PlacedValue {
  value: Json;
  schema: OpenApiSchema;
  path: FieldPath;
  isRoot?: boolean;
  /** It is set if the part has an older self. */
  own: Correlation | undefined;
  /** Where ratcheting applies, the correlation of the part or of its nearest ancestor that has one. */
  nearest?: Correlation | undefined;
}

/** `value` is a whole object, pruned and defaulted, and `oldValue` is its older self in an update. */
export function checkCelRules(subject: Subject, schema: OpenApiSchema, value: Json, oldValue: Json | undefined): void {
  const own = oldValue === undefined ? undefined : new Correlation(value, oldValue, schema);
  // Since Kubernetes 1.30, an update may keep a value that breaks a rule.
  const nearest = subject.minorVersion >= 30 ? own : undefined;
  new RuleEvaluator(subject).visit({ value, schema, path: [], isRoot: true, own, nearest });
}

/** A default, which is at `path` in a CRD, must pass as an update of itself, and also as a create. */
export function checkCelRulesOfDefault(
  subject: Subject,
  schema: OpenApiSchema,
  value: Json,
  path: FieldPath,
  isRoot: boolean,
): void {
  const before = subject.findings.length;
  for (const own of [new Correlation(value, value, schema), undefined])
    if (subject.findings.length === before) new RuleEvaluator(subject).visit({ value, schema, path, isRoot, own });
}

class RuleEvaluator {
  readonly #subject: Subject;
  readonly #context = new CelContext();
  /** A rule of a long list's items is reported once, and not tried again. */
  readonly #unchecked = new Set<CompiledRule>();

  constructor(subject: Subject) {
    this.#subject = subject;
  }

  visit(part: PlacedValue): void {
    const { value, schema, path, isRoot = false } = part;
    if (value === null) return;
    for (const rule of compiledRulesOf(schema, isRoot)) if (!this.#unchecked.has(rule)) this.#judge(rule, part);
    if (typeof value !== 'object') return;
    for (const [step, below] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
      const itsSchema = typeof step === 'number' ? schema.items : schemaOfField(schema, step);
      if (itsSchema === undefined || !hasCelRules(itsSchema)) continue;
      const own = part.own?.at(step);
      // The server converts an older self to the new one's version, so it cannot tell whether these two have changed.
      const isType = isRoot && (step === 'apiVersion' || step === 'kind');
      this.visit({
        value: below,
        schema: itsSchema,
        path: [...path, step],
        own,
        nearest: isType ? undefined : part.nearest && (own ?? part.nearest),
      });
    }
  }

  #judge(compiled: CompiledRule, part: PlacedValue): void {
    const { entry, rule } = compiled;
    if (rule instanceof CelCompileError) return this.#leaveUnchecked(compiled, part, `compiled: ${rule.message}`);
    const values = { self: part.value, oldSelf: part.own?.old ?? undefined };
    const isTransition = rule.analysis.uses.has('oldSelf');
    if (isTransition && values.oldSelf === undefined && !entry.optionalOldSelf) return;

    const outcome = rule.evaluate(values, this.#context);
    if (outcome.state === 'undecided') return this.#leaveUnchecked(compiled, part, `evaluated: ${outcome.problem}`);
    if (outcome.state !== 'evaluated') {
      const problem = `${outcome.problem}, in the rule ${quoted(entry)}`;
      const message = entry.message?.trim();
      return this.#subject.report(
        'cel',
        part.path,
        message ? `${message} (${problem})` : problem,
        fieldsReadBy(entry, part),
      );
    }
    // Ratcheting excuses no error and no transition rule.
    if (outcome.value || (!isTransition && part.nearest?.isUnchanged)) return;
    const message =
      this.#computedMessage(compiled, part, values) ?? (entry.message?.trim() || `breaks the rule ${quoted(entry)}`);
    const path = [...part.path, ...(stepsOfJsonPath(entry.fieldPath ?? '') ?? [])];
    this.#subject.report('cel', path, (REASONS.get(entry.reason) ?? '') + message, fieldsReadBy(entry, part));
  }

  /** As on the server, a `messageExpression` counts only if it gives one short line. One that may read a secret is not run. */
  #computedMessage(
    { messageExpression }: CompiledRule,
    { schema }: PlacedValue,
    values: Record<string, Json | undefined>,
  ): string | undefined {
    if (messageExpression === undefined || messageExpression instanceof CelCompileError) return undefined;
    if (hasPassword(schema) || this.#subject.secretCopies.size > 0) return undefined;
    const outcome = messageExpression.evaluate(values, this.#context);
    const text = outcome.state === 'evaluated' ? outcome.value.trim() : '';
    return text === '' || text.includes('\n') || byteLength(text) > MAX_MESSAGE_BYTES ? undefined : text;
  }

  #leaveUnchecked(rule: CompiledRule, { path }: PlacedValue, problem: string): void {
    this.#unchecked.add(rule);
    this.#subject.report('cel-unsupported', path, `the rule ${quoted(rule.entry)} could not be ${problem}`);
  }
}

/** The fields that a rule names outright, as in `self.range.max`. They serve only to place its finding. */
function fieldsReadBy({ rule = '' }: ValidationRule, { path }: PlacedValue): FieldPath[] {
  const named = Array.from(rule.matchAll(/\bself((?:\.\w+\b(?!\())+)/g), ([, steps]) => steps!);
  return [...new Set(named)].slice(0, MAX_FIELDS_READ).map((steps) => [...path, ...steps.slice(1).split('.')]);
}

function quoted({ rule = '' }: ValidationRule): string {
  return `\`${oneLine(shortened(rule.trim(), LONGEST_QUOTED_RULE))}\``;
}
