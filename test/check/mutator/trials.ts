// Has a real server and `check` judge the same mutants. A mutant that the server accepts becomes a parent of later ones,
// so objects grow fields that no seed has, while each mutant stays one change away from a valid object.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

import { check } from '../../../src/check/check.js';
import type { Finding } from '../../../src/check/finding.js';
import { parseAll } from '../../../src/yaml/parse.js';
import { inNewNamespace, serverVerdict, type Verdict } from '../../support/server-verdict.js';
import { type Mutant, mutatorFrom, seededChoices } from './mutate.js';
import { routesOf, slotOfKind } from './slots.js';

/** The mutants of one generation are judged at once. Its size is fixed, so that a seed always gives the same mutants. */
const GENERATION = 16;
/** A parent's JSON is at most this long, which keeps a reported mutant readable. */
const LARGEST_PARENT = 3000;

export interface Trial extends Mutant {
  /** The parent, if the mutant was judged as an update of it. */
  old?;
  verdict: Verdict;
  errors: Finding[];
  /** What `check` threw, which it never should. */
  thrown?: string;
}

export function readSeeds(folder: string) {
  return readdirSync(folder)
    .sort()
    .flatMap((file) => parseAll(readFileSync(join(folder, file))));
}

/** No mutant is judged twice. `check` is asked about the server's own version. */
export async function runTrials(admin, seeds, { count, seed, asUpdates = false }): Promise<Trial[]> {
  const kube = await inNewNamespace(admin);
  const { gitVersion: kubeVersion } = await kube.request({ path: '/version' });
  // An older server refuses a seed that has a newer field.
  const verdicts = await Promise.all(seeds.map((object) => serverVerdict(kube, object)));
  const valid = seeds.filter((_, index) => verdicts[index].outcome === 'accepted');
  const choices = seededChoices(seed);
  const mutate = mutatorFrom(choices);
  const families = [...new Set(valid.map(({ kind }) => kind))].flatMap((kind) => {
    const founders: Mutant[] = valid.filter((each) => each.kind === kind).map((object) => ({ object, changed: [] }));
    // A kind's share grows with the square root of its number of fields, so a Pod gets some four times a ConfigMap's.
    const share = Math.round(Math.sqrt(routesOf(slotOfKind(founders[0].object)).length));
    return Array(share).fill({ founders, parents: [...founders] });
  });

  const seen = new Set<string>();
  function newMutant(): { parent: Mutant; mutant: Mutant; parents: Mutant[] } {
    for (const { founders, parents } = choices.pick(families); ;) {
      const parent = choices.pick(choices.chance(5) ? founders : parents);
      const mutant = mutate(parent);
      // An object with another name, or with none, is no update of its parent.
      if (asUpdates && mutant.object.metadata?.name !== parent.object.metadata.name) continue;
      if (seen.size < seen.add(JSON.stringify(mutant.object)).size) return { parent, mutant, parents };
    }
  }

  const trials: Trial[] = [];
  while (trials.length < count) {
    // An update stores its older object, which must not meet a namesake.
    const length = Math.min(asUpdates ? 1 : GENERATION, count - trials.length);
    const generation = Array.from({ length }, async () => {
      const { parent, mutant, parents } = newMutant();
      return { parents, trial: await judge(kube, kubeVersion, mutant, asUpdates ? parent.object : undefined) };
    });
    for (const { parents, trial } of await Promise.all(generation)) {
      trials.push(trial);
      const isSmall = JSON.stringify(trial.object).length <= LARGEST_PARENT;
      if (trial.verdict.outcome === 'accepted' && isSmall) parents.push(trial);
    }
  }
  return trials;
}

async function judge(kube, kubeVersion: string, mutant: Mutant, old): Promise<Trial> {
  const verdict = await serverVerdict(kube, mutant.object, old);
  try {
    const findings = await check([mutant.object], { kubeVersion, against: old && [old] });
    return { ...mutant, old, verdict, errors: findings.filter(({ severity }) => severity === 'error') };
  } catch (error) {
    return { ...mutant, old, verdict, errors: [], thrown: String(error) };
  }
}
