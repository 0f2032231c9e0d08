// The command behind `npm run mutants`, which CONTRIBUTING.md describes.
import { parseArgs } from 'node:util';

import { createClient } from '../../../src/client/create-client.js';
import { startControlPlane } from '../../../src/testing/control-plane.js';
import { report, scoreOf } from './score.js';
import { readSeeds, runTrials } from './trials.js';

/** Storing one of these changes what the server serves, so they are judged only as creates. */
const NEVER_STORED = ['APIService', 'CustomResourceDefinition'];

export async function main(seedFolder: string): Promise<number> {
  const { values } = parseArgs({
    options: {
      kind: { type: 'string' },
      count: { type: 'string', default: '2000' },
      seed: { type: 'string', default: '1' },
      updates: { type: 'boolean', default: false },
      objects: { type: 'boolean', default: false },
    },
  });
  const [count, seed] = [Number(values.count), Number(values.seed)];
  if (!Number.isInteger(count) || !Number.isInteger(seed)) throw new Error('--count and --seed take whole numbers');
  const seeds = readSeeds(seedFolder).filter(({ kind }) => !values.updates || !NEVER_STORED.includes(kind));
  const known = [...new Set(seeds.map(({ kind }) => kind))];
  const kinds = values.kind?.split(',') ?? known;
  if (!kinds.every((kind) => known.includes(kind))) throw new Error(`--kind takes some of ${known.join(',')}`);

  const plane = await startControlPlane();
  const kube = createClient({ kubeconfig: plane.kubeconfig, onWarning: () => {} });
  try {
    const chosen = seeds.filter(({ kind }) => kinds.includes(kind));
    const trials = await runTrials(kube, chosen, { count, seed, asUpdates: values.updates });
    console.log(report(trials, { showsObjects: values.objects }));
    const { falseErrors, thrown } = scoreOf(trials);
    return falseErrors.length + thrown.length === 0 ? 0 : 1;
  } finally {
    kube.close();
    await plane.stop();
  }
}
