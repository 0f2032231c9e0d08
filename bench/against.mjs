// Times this checkout beside another that has been built, to show what a change costs.
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

import { root } from '../scripts/project.mjs';
import { expectLines, onControlPlane } from './apply.mjs';
import { apps } from './apps.mjs';
import { BUILDS } from './build.mjs';
import { command, lacks, median } from './measure.mjs';

const CONNECT = `import { createClient, informer } from 'keelson'; const kube = createClient({ namespace: process.argv[2] });
  const Deployment = { apiVersion: 'apps/v1', kind: 'Deployment' };`;
const IN_SET = ['--prune', '--applyset', 'set'];
const PROGRAMS = {
  'import the client': `import 'keelson';`,
  '1,000 GETs in a row': `${CONNECT} for (let i = 0; i < 1000; i++) await kube.get(Deployment, { name: 'app-0' });`,
  '  the same by keelson/client-node': `import { AppsV1Api, KubeConfig } from 'keelson/client-node';
    const config = new KubeConfig(); config.loadFromDefault(); const api = config.makeApiClient(AppsV1Api);
    for (let i = 0; i < 1000; i++) await api.readNamespacedDeployment({ name: 'app-0', namespace: process.argv[2] });`,
  'list 250 Deployments 20 times': `${CONNECT} for (let i = 0; i < 20; i++) await kube.list(Deployment);`,
  'fill 20 informers with them': `${CONNECT} for (let i = 0; i < 20; i++) await informer(kube, Deployment); kube.close();`,
  'read and write them as YAML 20 times': `import { readFileSync } from 'node:fs'; import { parseAll, stringifyAll } from 'keelson/yaml';
    for (let i = 0; i < 20; i++) stringifyAll(parseAll(readFileSync(process.argv[3], 'utf8')));`,
};

export default async function against(folder, names, rounds) {
  const scratch = mkdtempSync(join(tmpdir(), 'keelson-bench-'));
  const checkouts = [root, resolve(folder)].map((checkout, index) => {
    const project = join(scratch, String(index));
    mkdirSync(join(project, 'node_modules'), { recursive: true });
    symlinkSync(checkout, join(project, 'node_modules/keelson'));
    // With one cache, each checkout would throw out the other's bytecode.
    const cache = `KEELSON_CACHE_DIR=${join(project, 'cache')}`;
    return { project, tool: ['env', cache, process.execPath, join(checkout, 'dist/cli/keelson.js')] };
  });

  /** `prepare` gives the work to time. The checkouts take turns to go first, and a first round warms their caches. */
  const compare = (title, prepare) => {
    const times = checkouts.map(() => []);
    for (let round = 0; round <= rounds; round++) {
      for (const index of round % 2 === 0 ? [0, 1] : [1, 0]) {
        const work = prepare(checkouts[index]);
        const startedAt = performance.now();
        work();
        if (round > 0) times[index].push(performance.now() - startedAt);
      }
    }
    const [here, there] = times.map(median);
    const change = (100 * median(times[0].map((ms, round) => ms / times[1][round] - 1))).toFixed(1);
    const ms = (value) => `${value.toFixed(0).padStart(5)} ms`;
    console.log(`${title.padEnd(44)} here ${ms(here)}  there ${ms(there)}  ${change.padStart(5)}% slower`);
  };
  try {
    for (const name of names.length > 0 ? names : Object.keys(SUITES)) {
      if (!Object.hasOwn(SUITES, name)) throw new Error(`--against takes ${Object.keys(SUITES).join(', ')}`);
      await SUITES[name](compare);
    }
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

const SUITES = {
  build(compare) {
    const builds = { ...(!lacks('shared') && BUILDS), 'a trivial build': join(root, 'examples/shop/base') };
    for (const [title, folder] of Object.entries(builds))
      compare(
        title,
        ({ tool: [program, ...args] }) =>
          () =>
            command(program, [...args, 'build', folder]),
      );
  },

  async reapply(compare) {
    if (lacks('kubectl')) return;
    await onControlPlane(({ run, fileOf, newNamespace }) => {
      const again = (title, verb, objects, flags = []) => {
        const args = ['-f', fileOf(objects), '-n', newNamespace(), ...flags];
        compare(title, ({ tool }) => {
          run(tool, ['apply', ...args]);
          return () => run(tool, [verb, ...args]);
        });
      };
      again('apply 1,000 again, unchanged', 'apply', apps(1000));
      again('  the same in an ApplySet', 'apply', apps(1000), IN_SET);
      again('diff them, unchanged', 'diff', apps(1000));
      again('apply one unchanged Deployment', 'apply', apps(4).slice(0, 1));
    });
  },

  async apply(compare) {
    if (lacks('kubectl')) return;
    // A server slows down as it fills, so each of these comparisons has its own.
    const first = (title, flagsOf, ending) =>
      onControlPlane(({ run, fileOf, newNamespace, delayed }) => {
        const file = fileOf(apps(1000));
        compare(title, ({ tool }) => {
          const args = ['apply', '-f', file, '-n', newNamespace(), ...flagsOf(delayed)];
          return () => expectLines(run(tool, args), ending, 1000);
        });
      });
    await first('first apply of 1,000, 20 ms round trip', (delayed) => delayed, 'created');
    await first('  the same, server-side', (delayed) => [...delayed, '--server-side'], 'serverside-applied');
    await first('  the same on loopback', () => [], 'created');
    await first('  the same on loopback, in an ApplySet', () => IN_SET, 'created');
  },

  async client(compare) {
    if (lacks('kubectl')) return;
    await onControlPlane(({ run, fileOf, newNamespace }) => {
      const [namespace, file] = [newNamespace(), fileOf(apps(1000))];
      run(['kubectl'], ['create', '-f', file, '-n', namespace]);
      for (const [title, code] of Object.entries(PROGRAMS)) {
        compare(title, ({ project }) => {
          writeFileSync(join(project, 'program.mjs'), code);
          return () => run([process.execPath], [join(project, 'program.mjs'), namespace, file]);
        });
      }
    });
  },
};
