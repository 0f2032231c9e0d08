// What the server asks of a CRD's CEL rules only when they are written: that it has their functions, and that their estimated
// cost is within its budget. A CRD that is already stored serves its objects without either.
import type { CostRange } from '../../../cel/cost/estimate.js';
import type { Decoded } from '../../../schema/decode.js';
import type { OpenApiSchema } from '../../../schema/open-api.js';
import { hasCelRules, SchemaNode } from '../../../schema/schema-node.js';
import { Field } from '../../field.js';
import { refuseIfTooNew } from '../../rules/cel.js';

const RULES = 'x-kubernetes-validations';
const EXPRESSIONS = ['rule', 'messageExpression'] as const;

/** The server's budgets for one expression, and for all those of one version's schema. */
const [EXPRESSION_BUDGET, SCHEMA_BUDGET] = [10_000_000, 100_000_000];

interface Costed extends CostRange {
  expression: Field;
  /** How many values the rule may run on, which its cost includes. */
  runs: number;
}

export async function checkNewRules(crd: Field): Promise<void> {
  const schemasOf = (root: Field | undefined): Field[] =>
    (root?.at('spec', 'versions').parts ?? [])
      .map((version) => version.at('schema', 'openAPIV3Schema'))
      .filter(({ isSet, value }) => isSet && hasCelRules(value as OpenApiSchema));
  const versionOf = (schema: Field): string => schema.parent!.parent!.at('name').text;
  const olderSchemas = new Map(schemasOf(crd.old).map((schema) => [versionOf(schema), schema]));
  const olderEntries = [...olderSchemas.values()].flatMap(entriesIn);
  const stored = new Set(olderEntries.flatMap(({ entry }) => EXPRESSIONS.map((name) => entry.at(name).text)));
  for (const schema of schemasOf(crd)) {
    const costs = await checkExpressions(schema, stored);
    // The server has accepted these costs before, perhaps by an older estimate.
    if (!olderSchemas.get(versionOf(schema))?.equals(schema)) checkBudgets(costs);
  }
}

function entriesIn(schema: Field): { node: SchemaNode; entry: Field }[] {
  const entries: { node: SchemaNode; entry: Field }[] = [];
  new SchemaNode(schema.value as OpenApiSchema).walk((node) => {
    if (node.isInJunctor || !node.schema[RULES]?.length) return;
    const list = Field.placedAt(schema.subject, [...schema.path, ...node.path, RULES], node.schema[RULES] as Decoded);
    for (const entry of list.parts) entries.push({ node, entry });
  });
  return entries;
}

/** Refuses each expression that is too new, and gives the costs of all that compile. */
async function checkExpressions(schema: Field, stored: ReadonlySet<string>): Promise<Costed[]> {
  const { compiledRulesOf, costOf } = await import('../../custom/compiled-rules.js');
  return entriesIn(schema).flatMap(({ node, entry }) =>
    EXPRESSIONS.flatMap((name) => {
      const program = compiledRulesOf(node.schema, node.parent === undefined)[Number(entry.key)]![name];
      if (program === undefined || program instanceof Error) return [];
      refuseIfTooNew(entry.at(name), program.analysis, stored);
      return [{ expression: entry.at(name), ...costOf(program, name, node, schema.subject.minorVersion) }];
    }),
  );
}

function checkBudgets(costs: readonly Costed[]): void {
  const overBudget = costs.filter(({ most }) => most > EXPRESSION_BUDGET);
  for (const { expression, least, runs } of overBudget) {
    if (least <= EXPRESSION_BUDGET) reportUndecided(expression);
    else expression.refuse(describeExcess(least, runs));
  }
  if (overBudget.length > 0) return;
  const sum = (bound: keyof CostRange): number => costs.reduce((total, cost) => total + cost[bound], 0);
  if (sum('most') <= SCHEMA_BUDGET) return;
  const { expression } = costs.reduce((costliest, each) => (each.most > costliest.most ? each : costliest));
  if (sum('least') <= SCHEMA_BUDGET) return reportUndecided(expression);
  expression.refuse(
    `is the costliest of this schema's rules, whose estimated costs add up to ${count(sum('least'))}, and may to ${count(SCHEMA_BUDGET)}; lower maxItems, maxProperties or maxLength`,
  );
}

function describeExcess(cost: number, runs: number): string {
  if (cost === Infinity)
    return 'has no bound on its estimated cost, since the server cannot tell the size of a value that it computes, as with string() or orValue(); read the field itself';
  const place = runs > 1 ? `, and on the lists and maps above it, in which it may run ${count(runs)} times` : '';
  return `has an estimated cost of ${count(cost)}, and may have ${count(EXPRESSION_BUDGET)}; set or lower maxItems, maxProperties or maxLength on what it reads${place}`;
}

function reportUndecided(expression: Field): void {
  expression.refuse(
    "keelson cannot tell whether the server's estimate of its cost is within the budget",
    'cel-unsupported',
  );
}

function count(amount: number): string {
  return amount < 1e15 ? String(amount).replace(/\B(?=(?:\d{3})+$)/g, ',') : amount.toExponential(1);
}
