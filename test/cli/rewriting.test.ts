import { spawn } from 'node:child_process';
import { once } from 'node:events';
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
  utimesSync,
  watch,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';

import { describe, expect, test } from 'vitest';

import { cli } from '../../scripts/project.mjs';
import { rewriteText } from '../../src/files/rewrite-text.js';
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

describe('edits of one kustomization', () => {
  const [FILE, LOCK] = ['kustomization.yaml', '.keelson-edit.lock'];
  const edit = (line, options) => keelson(['kustomize', 'edit', ...line.split(' ')], options);
  const contentOf = (cwd) => parse(readFileSync(join(cwd, FILE)));
  const names = Array.from({ length: 8 }, (_, index) => `app${index}`);
  /** It makes an edit last long enough to overlap with others. */
  const bulky = `resources:\n${Array.from({ length: 3000 }, (_, index) => `- r${index}.yaml\n`).join('')}`;

  test.each([0o644, 0o664])('all land when they run at once, also through a link, with the mode %i', async (mode) => {
    const [cwd, linking] = [folderWith({ [FILE]: bulky }), folderWith()];
    chmodSync(join(cwd, FILE), mode);
    symlinkSync(join(cwd, FILE), join(linking, FILE));
    const runs = names.map((name, index) => edit(`set image ${name}:2`, { cwd: index % 2 ? cwd : linking }));
    expect((await Promise.all(runs)).map(({ code }) => code)).toEqual(names.map(() => 0));
    expect(new Set(contentOf(cwd).images.map(({ name }) => name))).toEqual(new Set(names));
    expect([readdirSync(cwd), readdirSync(linking)]).toEqual([[FILE], [FILE]]);
  });

  test('wait for the lock, read the file only then, and do not add the lock as a resource', async () => {
    const cwd = folderWith({ [FILE]: '', [LOCK]: '', 'a.yaml': '' });
    const onStderr = () => {
      writeFileSync(join(cwd, FILE), 'namespace: theirs\n');
      rmSync(join(cwd, LOCK));
    };
    expect((await edit('add resource *', { cwd, onStderr })).stderr).toMatch(/^warning: waiting for the lock .*\n$/);
    expect(contentOf(cwd)).toEqual({ namespace: 'theirs', resources: ['a.yaml'] });
  });

  test('create does not overwrite what was created while it waited', async () => {
    const cwd = folderWith({ [LOCK]: '' });
    const onStderr = () => {
      writeFileSync(join(cwd, FILE), 'namespace: theirs\n');
      rmSync(join(cwd, LOCK), { force: true });
    };
    const { stderr, code } = await keelson(['kustomize', 'create', '--namespace=ours'], { cwd, onStderr });
    expect([stderr, code]).toEqual([expect.stringContaining('it already exists'), 1]);
    expect([contentOf(cwd), readdirSync(cwd)]).toEqual([{ namespace: 'theirs' }, [FILE]]);
  });

  test('remove the lock of a run that was killed, and no file of the user that is named like one', async () => {
    const cwd = folderWith({ [FILE]: '', [LOCK]: '', [`${FILE}.lock`]: 'mine' });
    for (const name of [LOCK, `${FILE}.lock`]) utimesSync(join(cwd, name), 1, 1);
    expect(await edit('set namespace a', { cwd })).toMatchObject(QUIET);
    expect([contentOf(cwd), readdirSync(cwd)]).toEqual([{ namespace: 'a' }, [FILE, `${FILE}.lock`]]);
  });

  test('leave nothing behind when a signal ends them', async () => {
    const cwd = folderWith({ [FILE]: bulky });
    const child = spawn(process.execPath, [cli, 'kustomize', 'edit', 'set', 'namespace', 'a'], { cwd });
    const watcher = watch(cwd, () => (watcher.close(), child.kill('SIGTERM')));
    await once(child, 'close');
    expect([child.killed, readdirSync(cwd)]).toEqual([true, [FILE]]);
  });
});

describe.each([0o644, 0o664])('a writer that takes no lock, on a file with the mode %i,', (mode) => {
  function setUp() {
    const folder = folderWith({ file: 'first\n' });
    const file = join(folder, 'file');
    chmodSync(file, mode);
    return { file, read: () => readFileSync(file), state: () => [readFileSync(file, 'utf8'), readdirSync(folder)] };
  }

  test('keeps its change', () => {
    const { file, read, state } = setUp();
    const change = (text) => {
      if (text === 'first\n') writeFileSync(file, 'first\ntheirs\n');
      return `${text}ours\n`;
    };
    rewriteText(file, change, { read });
    expect(state()).toEqual(['first\ntheirs\nours\n', ['file']]);
  });

  test('fails the edit if it never stops', () => {
    const { file, read, state } = setUp();
    const change = (text) => (writeFileSync(file, `${text}+`), 'ours');
    expect(() => rewriteText(file, change, { read })).toThrow('another program keeps changing it');
    expect(state()).toEqual([expect.stringMatching(/^first\n\++$/), ['file']]);
  });
});

test('a change that lands while the copy is being written is kept', () => {
  const folder = folderWith({ file: 'first\n' });
  const file = join(folder, 'file');
  chmodSync(file, 0o644);
  const read = () => {
    if (readdirSync(folder).length > 1) writeFileSync(file, 'theirs\n');
    return readFileSync(file);
  };
  rewriteText(file, (text) => `${text}ours\n`, { read });
  expect([readFileSync(file, 'utf8'), readdirSync(folder)]).toEqual(['theirs\nours\n', ['file']]);
});
