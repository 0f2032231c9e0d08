import { join } from 'node:path';

import { describe, expect, test } from 'vitest';

import { cli } from '../../scripts/project.mjs';
import { stringify } from '../../src/entry/yaml.js';
import { freshClient } from '../support/cluster.js';
import { folderWith } from '../support/files.js';
import { ConfigMap, named } from '../support/objects.js';
import { freshPod } from '../support/pods.js';
import { run } from '../support/run.js';
import { lacks } from './requirements.js';

/** Node cannot make a terminal, and Python can. */
async function onTerminal(args, { namespace }) {
  const command = [process.execPath, cli, ...args, '-n', namespace];
  const env = { TERM: 'xterm-256color', CI: undefined, NO_COLOR: undefined, FORCE_COLOR: undefined };
  return (await run('python3', ['-c', 'import pty, sys; pty.spawn(sys.argv[1:])', ...command], { env })).stdout;
}

const manifest = () => join(folderWith({ 'c.yaml': stringify(named(ConfigMap, 'c')) }), 'c.yaml');

describe.skipIf(lacks('python3'))('on a terminal', () => {
  test('a diff is coloured', async () => {
    expect(await onTerminal(['diff', '-f', manifest()], await freshClient())).toContain(
      '\x1b[32m+kind: ConfigMap\x1b[39m',
    );
  });

  test("check's findings are coloured", async () => {
    const file = join(folderWith({ 'c.yaml': stringify(named(ConfigMap, 'C')) }), 'c.yaml');
    expect(await onTerminal(['check', '-f', file], { namespace: 'shop' })).toContain('\x1b[31merror:\x1b[39m');
  });

  test('a progress line shows, and is erased before the output', async () => {
    expect((await onTerminal(['apply', '-f', manifest()], await freshClient())).split('\r\x1b[K')).toEqual([
      '',
      '[0/1] configuration',
      '[1/1] configuration',
      'configmap/c created\r\n',
    ]);
  });

  test('a copy shows how far it has got', async () => {
    const { kube, folder } = await freshPod({ files: { data: Buffer.alloc(2 ** 21) } });
    const data = join(folder, 'data');
    for (const paths of [
      [data, 'web:in'],
      ['web:data', join(folder, 'out')],
    ]) {
      const drawn = (await onTerminal(['cp', ...paths], kube)).split('\r\x1b[K');
      expect([drawn[1], drawn.at(-1)]).toEqual([expect.stringMatching(/^copied [\d.]+ MiB of 2.0 MiB \(\d+%\)$/), '']);
    }
  });
});
