// Turns the CEL expressions of `readyWhen` into a test of health.
import type { CelOutcome } from '../../cel/compile.js';
import type { ApiResource, Client } from '../../client/client.js';
import { findResource, pluralName } from '../../client/discovery/rest-mapper.js';
import { isKeelsonError, isUnknownKindError, KeelsonError } from '../../core/errors.js';
import type { Json } from '../../core/json/data.js';
import { valueAt, withValueAt } from '../../core/json/field-path.js';
import { groupKindOf } from '../../core/kind.js';
import type { KubeObject, KubeObjectInput } from '../../core/object.js';
import { didYouMean, listSome } from '../../core/suggest.js';
import { shortened } from '../../core/text.js';
import { definedGroupKindOf, isCrd } from '../../schema/crd.js';
import { failed, type Health, progressing, ready } from '../../status/health/health.js';
import type { ReadyWhen } from '../options.js';
import { type Item, kindKey } from '../run/items.js';

type Test = (live: KubeObject) => Health;

interface Setting {
  kube: Client;
  items: readonly Item[];
  signal: AbortSignal;
  onWarning: ((message: string) => void) | undefined;
}

const LONGEST_QUOTE = 100;

/**
 * Throws for an expression that is wrong, and for a kind that neither the input nor the server has. A kind that only the
 * input lacks gets a warning, since one pipeline may deploy many inputs. All the rules for a kind must hold.
 */
export async function compileReadyWhen(
  rules: readonly ReadyWhen[],
  setting: Setting,
): Promise<(live: KubeObject) => Health | undefined> {
  const resources = await resourcesOf(setting);
  const tests: { kinds: Set<string>; test: Test }[] = [];
  for (const rule of rules) {
    const kinds = new Set(resources.filter((resource) => isNamedBy(rule.kind, [resource])).map(groupKindOf));
    const manifests = setting.items.map(({ target }) => target).filter((target) => kinds.has(groupKindOf(target)));
    tests.push({ kinds, test: await compileTest(rule, manifests) });
    if (kinds.size === 0) await reportUnmatched(rule.kind, resources, setting);
  }
  return (live) => {
    const verdicts = tests.filter(({ kinds }) => kinds.has(groupKindOf(live))).map(({ test }) => test(live));
    return verdicts.find(({ state }) => state !== 'ready') ?? verdicts[0];
  };
}

async function compileTest({ kind, expression }: ReadyWhen, manifests: readonly KubeObjectInput[]): Promise<Test> {
  const { compileCel } = await import('../../cel/compile.js');
  const quoted = `\`${shortened(expression, LONGEST_QUOTE)}\``;
  const refusal = (problem: string): Error => new KeelsonError(`the readiness test for ${kind}, ${quoted}: ${problem}`);
  let evaluate: (self: object) => CelOutcome<boolean>;
  try {
    const program = compileCel(expression, 'bool', { self: {} });
    evaluate = (self) => program.evaluate({ self: self as Json });
  } catch (error) {
    throw isKeelsonError(error) ? refusal(error.message) : error;
  }
  // With no schema, the type of a bare field shows only in a value. The manifests have the values of the spec.
  const mistyped = manifests.map(evaluate).find(isNotBoolean);
  if (mistyped !== undefined) throw refusal(mistyped.problem);

  return (live) => {
    const outcome = evaluate(live);
    if (isNotBoolean(outcome) || outcome.state === 'undecided') return failed(`${quoted}: ${outcome.problem}`);
    if (outcome.state !== 'evaluated') return progressing(`${quoted} is not true yet: ${outcome.problem}`);
    if (!outcome.value) return progressing(`${quoted} is false`);
    const current = evaluate(withoutStaleConditions(live));
    const isProven = current.state === 'evaluated' && current.value;
    return isProven ? ready(`${quoted} is true`) : progressing(`${quoted} is true only of an earlier generation`);
  };
}

/** A field that is null has not been filled in yet, like one that is missing. */
function isNotBoolean(outcome: CelOutcome<boolean>): outcome is { state: 'failed'; problem: string } {
  return outcome.state === 'failed' && /^its result is of type (?!null)/.test(outcome.problem);
}

function withoutStaleConditions(live: KubeObject): KubeObject {
  const conditions = valueAt(live, ['status', 'conditions']);
  if (!Array.isArray(conditions)) return live;
  const isStale = (condition: Json): boolean => {
    const observed = valueAt(condition, ['observedGeneration']);
    return typeof observed === 'number' && observed > 0 && observed < (live.metadata.generation ?? 0);
  };
  return withValueAt(
    live,
    ['status', 'conditions'],
    conditions.filter((condition) => !isStale(condition)),
  );
}

/** The names of the input's kinds. A kind that is not served yet has them in the input's CRD. */
function resourcesOf({ kube, items, signal }: Setting): Promise<ApiResource[]> {
  const crds = items.map(({ target }) => target).filter(isCrd);
  const samples = new Map(items.map((item) => [kindKey(item.target), item]));
  return Promise.all(
    Array.from(samples.values(), async ({ target: { apiVersion, kind }, kindIs }) => {
      if (kindIs === 'served') return kube.resolve({ apiVersion, kind }, { signal });
      const crd = crds.find((each) => definedGroupKindOf(each) === groupKindOf({ apiVersion, kind }));
      const names = valueAt(crd, ['spec', 'names']) as Partial<ApiResource> | undefined;
      const { plural = '', singular = kind.toLowerCase(), shortNames } = names ?? {};
      const unused = { namespaced: true, verbs: [], categories: [], subresources: [] };
      return { apiVersion, kind, plural, singular, shortNames: Array.isArray(shortNames) ? shortNames : [], ...unused };
    }),
  );
}

function isNamedBy(word: string, resources: readonly ApiResource[]): boolean {
  try {
    return findResource(resources, word) !== undefined;
  } catch (error) {
    if (isUnknownKindError(error)) return false;
    throw error;
  }
}

async function reportUnmatched(word: string, resources: readonly ApiResource[], setting: Setting): Promise<void> {
  const kinds = [...new Set(resources.map(({ kind }) => kind))];
  const names = [...kinds, ...resources.flatMap((each) => [each.plural, groupKindOf(each), pluralName(each)])];
  const hint = didYouMean(word, names) || `, which has ${listSome(kinds)}`;
  const problem = `the readiness test for ${JSON.stringify(word)} matches no kind in the input${hint}`;
  if (!isNamedBy(word, await setting.kube.discover({ signal: setting.signal }))) throw new KeelsonError(problem);
  setting.onWarning?.(problem);
}
