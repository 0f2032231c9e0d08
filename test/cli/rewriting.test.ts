import {
  chmodSync,
  chownSync,
  linkSync,
  lstatSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';

import { describe, expect, test } from 'vitest';

import { parse } from '../../src/yaml/parse.js';
import { folderWith } from '../support/files.js';
import { canUnshare, keelson, keelsonAsStranger, withMounts } from '../support/run.js';

const LONG = 'x'.repeat(9000);
const QUIET = { stderr: '', code: 0 };

/** Each command changes the word `before` in its file to the word that it is given. */
describe.each([
  {
    name: 'config',
    text: 'contexts:\n- name: a\n  context:\n    namespace: before\n',
    args: (word) => ['config', 'set-context', 'a', '--kubeconfig=config', `--namespace=${word}`],
  },
  {
    name: 'kustomization.yaml',
    text: 'resources: []\nnamespace: before\n',
    args: (word) => ['kustomize', 'edit', 'set', 'namespace', word],
  },
])('a rewritten $name', ({ name, text, args }) => {
  function setUp(content = text) {
    const cwd = folderWith({ [name]: content });
    const file = join(cwd, name);
    chmodSync(file, 0o644);
    return { cwd, file, read: (other = name) => readFileSync(join(cwd, other), 'utf8') };
  }
  const withWord = (word) => text.replace('before', word);

  test.each([0o600, 0o640, 0o755])('keeps its owner, its group and the mode %i', async (mode) => {
    const { cwd, file, read } = setUp();
    if (process.getuid() === 0) chownSync(file, 4001, 4002);
    chmodSync(file, mode);
    const { uid, gid } = statSync(file);
    expect(await keelson(args('b'), { cwd })).toMatchObject(QUIET);
    expect(statSync(file)).toMatchObject({ uid, gid, mode: 0o100000 | mode });
    expect([read(), readdirSync(cwd)]).toEqual([withWord('b'), [name]]);
  });

  test.each([
    [0o600, true],
    [0o644, true],
    [0o640, false],
  ])('with the mode %i, is renamed over: %s, since the mode may show an access control list', async (mode, isNew) => {
    const { cwd, file } = setUp();
    chmodSync(file, mode);
    const { ino } = statSync(file);
    await keelson(args('b'), { cwd });
    expect(statSync(file).ino !== ino).toBe(isNew);
  });

  test('keeps its hard and symbolic links, as it grows and as it shrinks', async () => {
    const { cwd, file, read } = setUp();
    renameSync(file, join(cwd, 'real'));
    symlinkSync('real', file);
    await keelson(args('b'), { cwd });
    linkSync(join(cwd, 'real'), join(cwd, 'hard'));
    for (const word of [LONG, 'c']) {
      expect(await keelson(args(word), { cwd })).toMatchObject(QUIET);
      expect([read('hard'), lstatSync(file).isSymbolicLink()]).toEqual([withWord(word), true]);
    }
  });

  test.each([
    ['CRLF', (plain) => Buffer.from(plain.replaceAll('\n', '\r\n'))],
    ['CR', (plain) => Buffer.from(`# Mine.\n${plain}`.replaceAll('\n', '\r'))],
    ['mixed line endings', (plain) => Buffer.from(`# One.\r\n# Two.\n${plain}# Three.\r\n`)],
    ['JSON on one line', (plain) => Buffer.from(`${JSON.stringify(parse(plain))}\n`)],
    ['JSON with four spaces', (plain) => Buffer.from(`${JSON.stringify(parse(plain), null, 4)}\n`)],
    ['JSON with tabs', (plain) => Buffer.from(`${JSON.stringify(parse(plain), null, '\t')}\n`)],
    ['a byte order mark', (plain) => Buffer.from(`\ufeff${plain}`)],
    ['UTF-16LE', (plain) => Buffer.from(`\ufeff${plain}`, 'utf16le')],
    ['UTF-16BE', (plain) => Buffer.from(`\ufeff${plain}`, 'utf16le').swap16()],
  ])('keeps %s', async (_, encode) => {
    const { cwd, file } = setUp(encode(text));
    await keelson(args('b'), { cwd });
    expect(readFileSync(file)).toEqual(encode(withWord('b')));
  });

  describe.runIf(canUnshare)('in a user namespace', () => {
    test('is refused if it is read-only, unless there is nothing to change', async () => {
      const { cwd, file, read } = setUp();
      chmodSync(file, 0o444);
      const { stderr, code } = await keelsonAsStranger(args('b'), { cwd });
      expect([stderr, code]).toEqual([expect.stringMatching(`^error: ${name}: .*permission denied\n$`), 1]);
      expect([read(), readdirSync(cwd)]).toEqual([text, [name]]);
      expect(await keelsonAsStranger(args('before'), { cwd })).toMatchObject(QUIET);
    });

    test('may be in a read-only folder', async () => {
      const { cwd, read } = setUp();
      chmodSync(cwd, 0o500);
      const result = await keelsonAsStranger(args('b'), { cwd });
      chmodSync(cwd, 0o700);
      expect([result.stderr, read()]).toEqual(['', withWord('b')]);
    });

    test.runIf(process.getuid?.() === 0)("stays another user's", async () => {
      const { cwd, file, read } = setUp();
      chownSync(file, 4001, 4002);
      chmodSync(file, 0o666);
      expect(await keelsonAsStranger(args('b'), { cwd })).toMatchObject(QUIET);
      expect([statSync(file).uid, read(), readdirSync(cwd)]).toEqual([4001, withWord('b'), [name]]);
    });

    test('may be mounted by itself', async () => {
      const { cwd, file, read } = setUp();
      renameSync(file, join(cwd, 'outside'));
      writeFileSync(file, '');
      const script = `mount --bind outside ${name}; keelson ${args('b').join(' ')}`;
      expect(await withMounts(script, { cwd })).toMatchObject(QUIET);
      expect([read('outside'), readdirSync(cwd).toSorted()]).toEqual([withWord('b'), [name, 'outside']]);
    });

    test.each(['true', `ln ${name} hard`])('survives a full disk, after `%s`', async (step) => {
      const { cwd } = setUp();
      const script = `mkdir small; mount -t tmpfs -o size=8k none small; cp ${name} small; cd small; ${step}
        keelson ${args(LONG).join(' ')} || cat ${name}; ls -A | grep -vx hard`;
      const { stdout, stderr } = await withMounts(script, { cwd });
      expect([stdout, stderr]).toEqual([`${text}${name}\n`, expect.stringContaining('no space left on device')]);
    });
  });
});

test('a new kubeconfig is made where a symbolic link already points', async () => {
  const cwd = folderWith({ 'real/other': '' });
  symlinkSync('real/config', join(cwd, 'config'));
  expect(await keelson(['config', 'set-context', 'a', '--kubeconfig=config'], { cwd })).toMatchObject(QUIET);
  expect(statSync(join(cwd, 'real/config')).mode & 0o777).toBe(0o600);
});

test.runIf(canUnshare)('one read-only file leaves all the files of a build as they were', async () => {
  const cwd = folderWith({
    'kustomization.yaml': 'generatorOptions: {disableNameSuffixHash: true}\nconfigMapGenerator: [{name: a}, {name: b}]',
    'out/v1_configmap_a.yaml': 'old',
    'out/v1_configmap_b.yaml': 'old',
  });
  linkSync(join(cwd, 'out/v1_configmap_a.yaml'), join(cwd, 'hard'));
  chmodSync(join(cwd, 'out/v1_configmap_b.yaml'), 0o444);
  const { stderr } = await keelsonAsStranger(['build', '-o', 'out'], { cwd });
  expect(stderr).toBe('error: out/v1_configmap_b.yaml: permission denied\n');
  expect(readFileSync(join(cwd, 'hard'), 'utf8')).toBe('old');
});

test('a lock that is in the way is named once, and the change is made when it goes', async () => {
  const kubeconfig = join(folderWith({ config: 'contexts: [{name: a}]\n', 'config.lock': '' }), 'config');
  const running = keelson(['config', 'use-context', 'a', '--kubeconfig', kubeconfig], {
    onStderr: () => rmSync(`${kubeconfig}.lock`, { force: true }),
  });
  expect((await running).stderr).toMatch(new RegExp(`^warning: waiting for the lock ${kubeconfig}\\.lock; .*\n$`));
  expect(readFileSync(kubeconfig, 'utf8')).toContain('current-context: a');
});

test('a lock that stays is an error that names it, and the lock and the file stay as they were', async () => {
  const cwd = folderWith({ config: 'contexts: [{name: a}]\n', 'config.lock': '' });
  const { stderr, code } = await keelson(['config', 'use-context', 'a', '--kubeconfig=config'], { cwd });
  expect([code, stderr]).toEqual([1, expect.stringMatching(/^error: .*the lock \S*config\.lock is in the way/m)]);
  expect(readdirSync(cwd)).toEqual(['config', 'config.lock']);
  expect(readFileSync(join(cwd, 'config'), 'utf8')).not.toContain('current-context');
});

test.runIf(canUnshare).each([
  ['config get-contexts -o name', 0],
  ['config view', 0],
  ['config current-context', 1],
  ['config use-context a', 1],
  ['config set-context a', 1],
])('with no home folder and no KUBECONFIG, %s exits with %i and writes nothing', async (line, code) => {
  const unset = ['HOME', 'KUBECONFIG', 'KEELSON_CACHE_DIR', 'XDG_CACHE_HOME'].map((name) => [name, undefined]);
  const cwd = folderWith();
  expect(await keelsonAsStranger(line.split(' '), { cwd, env: Object.fromEntries(unset) })).toMatchObject({
    code,
    stderr: expect.stringMatching(code === 0 ? /^$/ : /^error: .*no home folder; set KUBECONFIG.*\n$/),
  });
  expect(readdirSync(cwd)).toEqual([]);
});
