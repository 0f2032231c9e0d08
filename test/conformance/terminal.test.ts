import { join } from 'node:path';

import { describe, expect, test } from 'vitest';

import { cli } from '../../scripts/project.mjs';
import { stringify } from '../../src/entry/yaml.js';
import { freshClient } from '../support/cluster.js';
import { folderWith } from '../support/files.js';
import { ConfigMap, named } from '../support/objects.js';
import { run } from '../support/run.js';
import { lacks } from './requirements.js';

/** Node cannot make a terminal, and Python can. */
async function onTerminal(verb, { namespace }) {
  const file = join(folderWith({ 'c.yaml': stringify(named(ConfigMap, 'c')) }), 'c.yaml');
  const command = [process.execPath, cli, verb, '-f', file, '-n', namespace];
  const env = { TERM: 'xterm-256color', CI: undefined, NO_COLOR: undefined, FORCE_COLOR: undefined };
  return (await run('python3', ['-c', 'import pty, sys; pty.spawn(sys.argv[1:])', ...command], { env })).stdout;
}

describe.skipIf(lacks('python3'))('on a terminal', () => {
  test('a diff is coloured', async () => {
    expect(await onTerminal('diff', await freshClient())).toContain('\x1b[32m+kind: ConfigMap\x1b[39m');
  });

  test('a progress line shows, and is erased before the output', async () => {
    expect((await onTerminal('apply', await freshClient())).split('\r\x1b[K')).toEqual([
      '',
      '[0/1] configuration',
      '[1/1] configuration',
      'configmap/c created\r\n',
    ]);
  });
});
