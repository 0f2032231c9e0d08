import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';

import { root } from '../scripts/project.mjs';

/** A path in the public test data, which is kept beside the checkout. */
export const shared = (...path) => join(root, '../shared', ...path);

/** Whether a benchmark must be skipped, for want of `'shared'` or of a program. It says what is missing. */
export function lacks(...needs) {
  const missing = needs.filter((need) =>
    need === 'shared' ? !existsSync(shared()) : spawnSync(need, ['version', '--help']).error,
  );
  if (missing.length > 0) console.log(`skipped: needs ${missing.join(' and ').replace('shared', '../shared')}`);
  return missing.length > 0;
}

/**
 * Runs a command to its end, and throws if it fails. NODE_EXTRA_CA_CERTS is unset, since it slows each start of Node.
 */
export function command(program, args, { cwd, env } = {}) {
  const options = { cwd, env: { ...process.env, NODE_EXTRA_CA_CERTS: undefined, ...env }, maxBuffer: Infinity };
  const result = spawnSync(program, args, options);
  if (result.status !== 0)
    throw new Error(`${program} ${args.join(' ')} failed: ${String(result.error ?? result.stderr)}`);
  return result;
}

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Times each contender in turn, round after round, so that a busy moment hits all alike. It gives median milliseconds. */
export function race(contenders, rounds) {
  const times = contenders.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, contender] of contenders.entries()) {
      const startedAt = performance.now();
      contender(round);
      times[index].push(performance.now() - startedAt);
    }
  }
  return times.map(median);
}

/** Races whole command lines, and also gives the last output of each. GNU time gives their peak memory. */
export function raceCommands(lines, rounds) {
  const outputs = [];
  const peaks = lines.map(() => []);
  const contenders = lines.map((line, index) => () => {
    const { stdout, stderr } = command('time', ['--format=%M', ...line]);
    outputs[index] = stdout;
    peaks[index].push(Number(String(stderr).trim().split('\n').at(-1)) / 1024);
  });
  const times = race(contenders, rounds);
  return { times, outputs, memory: peaks.map((each) => `${median(each).toFixed(0)} MB`).join(' against ') };
}

export function report(work, peer, [ours, theirs], note = '', unit = 'ms') {
  const figures = `keelson ${ours.toFixed(0).padStart(5)} ${unit}  ${peer.padStart(9)} ${theirs.toFixed(0).padStart(6)} ${unit}`;
  console.log(`${work.padEnd(44)} ${figures}  ${(theirs / ours).toFixed(1).padStart(5)}×  ${note}`.trimEnd());
}
