// What a real API server and keelson each make of CEL expressions. One CRD holds all the expressions of a call.
import { apply } from '../../src/apply/apply.js';
import { CelCompileError, compileCel } from '../../src/cel/compile.js';
import { uniqueName } from './cluster.js';
import { serverVerdict } from './verdicts.js';

/** `refused` is an expression that does not compile, and `error` one that fails when it runs. */
export type Outcome = 'true' | 'false' | 'error' | 'refused' | 'undecided';

/** A CRD of a new group, whose objects have this schema, and a maker of such objects. */
export function customKind(openAPIV3Schema, group = `${uniqueName()}.cel.example`) {
  const crd = {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `samples.${group}` },
    spec: {
      group,
      scope: 'Namespaced',
      names: { kind: 'Sample', plural: 'samples' },
      versions: [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema } }],
    },
  };
  const object = (fields) => ({ apiVersion: `${group}/v1`, kind: 'Sample', metadata: { name: 'sample' }, ...fields });
  return { crd, object };
}

export function ownOutcome(rule: string, schema, self): Outcome {
  try {
    const outcome = compileCel(rule, 'bool', { self: { schema } }).evaluate({ self });
    return outcome.state === 'evaluated' ? `${outcome.value}` : outcome.state === 'undecided' ? 'undecided' : 'error';
  } catch (error) {
    if (error instanceof CelCompileError) return error.isCertain ? 'refused' : 'undecided';
    throw error;
  }
}

/** The outcome of each rule on `self`, with the server's words. A rule whose estimated cost is too high is `undecided`. */
export async function serverOutcomes(kube, rules: string[], schema, self) {
  const outcomes = new Map<string, [Outcome, string?]>(rules.map((rule) => [rule, ['true']]));
  const kindWith = (some: string[]) => {
    const entries = some.map((rule, index) => ({ rule, message: `#${index}#` }));
    return customKind({ type: 'object', properties: { spec: { ...schema, 'x-kubernetes-validations': entries } } });
  };
  for (const { field, message } of (await serverVerdict(kube, kindWith(rules).crd)).causes) {
    const rule = rules[Number(/validations\[(\d+)\]/.exec(field!)?.[1])];
    if (rule === undefined || message!.includes('contributed to')) continue;
    outcomes.set(rule, [message!.includes('cost exceeds budget') ? 'undecided' : 'refused', message]);
  }

  const compiled = rules.filter((rule) => outcomes.get(rule)![0] === 'true');
  const { crd, object } = kindWith(compiled);
  await apply(kube, [crd]);
  const verdict = await serverVerdict(kube, object({ spec: self }));
  await kube.delete(crd);
  if (verdict.outcome !== 'accepted' && verdict.causes.length === 0) throw new Error(verdict.message);
  for (const { message } of verdict.causes) {
    const rule = compiled[Number(/#(\d+)#$/.exec(message!)?.[1])];
    if (rule === undefined) throw new Error(`the server refused the object for no rule: ${message}`);
    outcomes.set(rule, [/ rule: #\d+#$/.test(message!) ? 'error' : 'false', message]);
  }
  return outcomes;
}
