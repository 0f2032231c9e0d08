// `check` with a `kubeVersion`, beside the API server of that version.
import { join } from 'node:path';

import { describe, expect, onTestFinished, test } from 'vitest';

import { OLDER_RELEASES, withRelease } from '../../scripts/older-servers.js';
import { APIS } from '../../src/check/versions/generated/history.js';
import { startControlPlane } from '../../src/testing/control-plane.js';
import { report, scoreOf } from '../check/mutator/score.js';
import { readSeeds, runTrials } from '../check/mutator/trials.js';
import { clientFor } from '../support/cluster.js';
import { seeded } from '../support/properties.js';
import { lacks } from './requirements.js';

const seeds = readSeeds(join(import.meta.dirname, '../check/mutator/seeds'));

describe.skipIf(lacks('micromamba'))('an older server', () => {
  test.each([OLDER_RELEASES[0], OLDER_RELEASES[2]])('%s agrees with check', { timeout: 600_000 }, async (release) => {
    const plane = await withRelease(release, startControlPlane);
    onTestFinished(() => plane.stop());
    const kube = clientFor(plane.kubeconfig, { onWarning: () => {} });

    const minor = Number(release.split('.')[1]);
    const served = (await kube.discover()).map(({ apiVersion, kind }) => `${apiVersion} ${kind}`);
    expect(served.sort()).toEqual(Object.keys(APIS).filter((key) => APIS[key].served?.includes(minor)));

    const { seed, numRuns: count } = seeded(1000);
    const trials = await runTrials(kube, seeds, { count, seed });
    expect(scoreOf(trials).falseErrors.length, report(trials)).toBe(0);
  });
});
