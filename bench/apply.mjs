import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { startControlPlane } from 'keelson/testing';
import { stringifyAll } from 'keelson/yaml';

import { cli } from '../scripts/project.mjs';
import { apps } from './apps.mjs';
import { command, lacks, median, race, report } from './measure.mjs';
import { startRelay } from './relay.mjs';

/** One round takes kubectl over five minutes. */
const MOST_ROUNDS = 3;
const TOOLS = [[process.execPath, cli], ['kubectl']];

/** Times keelson and kubectl from start to exit, against one API server, each in namespaces of its own. */
export default async function apply(rounds) {
  if (lacks('kubectl', 'bash')) return;
  const fewer = Math.min(rounds, MOST_ROUNDS);
  await onControlPlane((bench) => manyObjects(bench, fewer));
  await onControlPlane((bench) => {
    oneObject(bench, rounds);
    scale(bench, fewer);
  });
}

function manyObjects({ run, fileOf, newNamespace, delayed }, rounds) {
  const input = ['-f', fileOf(apps(1000))];
  const first = (title, flags, line) => {
    const namespaces = TOOLS.map(() => Array.from({ length: rounds }, newNamespace));
    const contenders = TOOLS.map((tool, index) => (round) => {
      expectLines(run(tool, ['apply', ...input, '-n', namespaces[index][round], ...flags]), line, 1000);
    });
    report(title, 'kubectl', race(contenders, rounds));
    return namespaces.map(([namespace]) => ['-n', namespace]);
  };
  first('first apply of 1,000, 20 ms round trip', delayed, 'created');
  first('  the same, server-side', [...delayed, '--server-side'], 'serverside-applied');
  const [ours, theirs] = first('  the same on loopback', [], 'created');

  const [keelson, kubectl] = TOOLS;
  const again = (tool, flags) => () => expectLines(run(tool, ['apply', ...input, ...flags]), 'unchanged', 1000);
  const [ourMs, usual, withoutOpenApi] = race(
    [again(keelson, ours), again(kubectl, theirs), again(kubectl, [...theirs, '--openapi-patch=false'])],
    rounds,
  );
  report('apply them again, unchanged', 'kubectl', [ourMs, usual]);
  report('  against --openapi-patch=false', 'kubectl', [ourMs, withoutOpenApi]);
  const diffs = [() => run(keelson, ['diff', ...input, ...ours]), () => run(kubectl, ['diff', ...input, ...theirs])];
  report('diff them, unchanged', 'kubectl', race(diffs, rounds));
}

function oneObject({ run, fileOf, newNamespace }, rounds) {
  const args = ['apply', '-f', fileOf(apps(4).slice(0, 1)), '-n', newNamespace()];
  // A first apply by each tool makes the object, and fills that tool's caches.
  for (const tool of [...TOOLS, ...TOOLS]) run(tool, args);
  const cpuMs = TOOLS.map(() => []);
  const contenders = TOOLS.map((tool, index) => () => {
    // bash reports to the millisecond, where GNU time rounds down to ten.
    const result = run(['bash', '-c', 'TIMEFORMAT="%3U %3S"; time "$@"', 'bash', ...tool], args);
    expectLines(result, 'unchanged', 1);
    const [user, system] = String(result.stderr).trim().split(' ').map(Number);
    cpuMs[index].push((user + system) * 1000);
  });
  race(contenders, rounds);
  report('apply one unchanged Deployment, CPU', 'kubectl', cpuMs.map(median));
}

function scale({ run, fileOf, newNamespace }, rounds) {
  const sizes = [1000, 10_000].map((count) => ({
    count,
    file: fileOf(apps(count)),
    namespaces: Array.from({ length: rounds }, newNamespace),
  }));
  for (const line of ['created', 'unchanged']) {
    const contenders = sizes.map(({ count, file, namespaces }) => (round) => {
      expectLines(run(TOOLS[0], ['apply', '-f', file, '-n', namespaces[round]]), line, count);
    });
    const [few, many] = race(contenders, rounds);
    const ratio = (many / few).toFixed(1);
    console.log(`1,000 objects ${line} take ${few.toFixed(0)} ms, and 10,000 take ${many.toFixed(0)} ms: ${ratio}×`);
  }
}

export function expectLines({ stdout }, ending, count) {
  const found = String(stdout).split(` ${ending}\n`).length - 1;
  if (found !== count) throw new Error(`${found} objects were ${ending}, and not ${count}`);
}

export async function onControlPlane(work) {
  const folder = mkdtempSync(join(tmpdir(), 'keelson-bench-'));
  const plane = await startControlPlane();
  const relay = await startRelay(Number(new URL(plane.server).port), 10);
  const env = { KUBECONFIG: plane.kubeconfig, KUBECACHEDIR: join(folder, 'kubectl'), KEELSON_CACHE_DIR: folder };
  const run = ([program, ...first], args) => command(program, [...first, ...args], { env });
  let made = 0;
  try {
    work({
      run,
      delayed: ['--server', `https://127.0.0.1:${relay.port}`],
      fileOf(objects) {
        const file = join(folder, `${++made}.yaml`);
        writeFileSync(file, stringifyAll(objects));
        return file;
      },
      newNamespace() {
        run(['kubectl'], ['create', 'namespace', `bench-${++made}`]);
        return `bench-${made}`;
      },
    });
  } finally {
    await Promise.all([relay.stop(), plane.stop()]);
    rmSync(folder, { recursive: true });
  }
}
