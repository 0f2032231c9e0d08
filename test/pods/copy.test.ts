import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import {
  chmodSync,
  existsSync,
  linkSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';

import { packTar, unpackTar } from 'modern-tar';
import { describe, expect, test } from 'vitest';

import { copyFromPod, copyToPod } from '../../src/entry/pods.js';
import { eventually, failureOf } from '../support/cluster.js';
import { folderWith, LARGE, largeFile } from '../support/files.js';
import { everyWay, freshPod, treeOf } from '../support/pods.js';
import { programIn } from '../support/programs.js';

const ODD_NAMES = [
  '-rf',
  ' a b ',
  '$(touch x)`id`;\'"',
  'new\nline',
  'back\\n\\slash',
  '*',
  '..dots',
  'é😀',
  'n'.repeat(200),
];

const ways = everyWay();

function sample() {
  const odd = Object.fromEntries(ODD_NAMES.map((name) => [`app/odd/${name}`, name]));
  const folder = folderWith({
    'app/run.sh': 'go',
    'app/empty': '',
    'app/.key': 'k',
    'app/a/b.bin': randomBytes(3e6),
    ...odd,
  });
  const app = join(folder, 'app');
  mkdirSync(join(app, 'none'));
  for (const [path, mode] of Object.entries({ 'run.sh': 0o777, '.key': 0o400, none: 0o500, '.': 0o750 }))
    chmodSync(join(app, path), mode);
  symlinkSync('../run.sh', join(app, 'a/link'));
  linkSync(join(app, 'run.sh'), join(app, 'twin'));
  return folder;
}

const namesIn = (folder) => Object.keys(treeOf(folder)).sort();

// The stand-in's Pods share this machine's disk, so either side may be any folder.
describe.each([copyToPod, copyFromPod].map((copy) => [copy.name, copy]))('%s', (_, copyWith) => {
  async function setUp(nodeOptions) {
    const node = await freshPod({}, nodeOptions);
    return { ...node, copy: (from, to, options) => copyWith(node.kube, node.pod, { from, to, ...options }) };
  }

  test.each(Object.keys(ways))('a folder keeps its names, bytes, modes and links, by way of %s', async (way) => {
    const { copy, folder } = await setUp(ways[way]());
    const source = sample();
    const progress = [];
    const result = await copy(join(source, 'app'), join(folder, 'app'), {
      onProgress: ({ bytes }) => progress.push(bytes),
    });
    expect(treeOf(folder)).toEqual(treeOf(source));
    expect(result).toEqual({ files: 14, bytes: progress.at(-1), warnings: [] });
    expect(progress[0]).toBeLessThan(3e6);
  });

  test('a file of any name replaces another, or goes inside a folder', async () => {
    const { copy } = await setUp();
    const odd = join(sample(), 'app/odd');
    const [inside, over] = [folderWith(), folderWith(Object.fromEntries(ODD_NAMES.map((name) => [name, 'old'])))];
    for (const name of ODD_NAMES)
      await Promise.all([copy(join(odd, name), inside), copy(join(odd, name), join(over, name))]);
    expect([treeOf(inside), treeOf(over)]).toEqual([treeOf(odd), treeOf(odd)]);
  });

  test("a folder's contents are merged with what is there", async () => {
    const { copy } = await setUp();
    const many = Object.fromEntries(Array.from({ length: 250 }, (__, index) => [`a/${index}`, 'new']));
    const target = folderWith({ 'a/0': 'old', 'a/kept': 'old' });
    await copy(`${folderWith({ ...many, '.b/c': 'new' })}/.`, target);
    expect(treeOf(target)).toEqual(treeOf(folderWith({ ...many, '.b/c': 'new', 'a/kept': 'old' })));
  });

  test('a link that is named is followed, and without preserve the umask applies', async () => {
    const { copy, folder } = await setUp();
    await copy(join(sample(), 'app/a/link'), join(folder, 'plain'), { preserve: false });
    expect(treeOf(folder)).toEqual({ plain: `${(0o777 & ~process.umask()).toString(8)} go` });
  });

  test('a pipe is left out with a warning, and is never replaced', async () => {
    const { copy, folder } = await setUp();
    const source = folderWith({ file: 'a' });
    execFileSync('mkfifo', [join(source, 'pipe')]);
    expect((await copy(source, join(folder, 'copy'))).warnings).toEqual([
      expect.stringMatching(/^left out .*pipe, which is no file/),
    ]);
    expect(namesIn(folder)).toEqual(['copy/', 'copy/file']);
    await expect(copy(join(source, 'file'), join(source, 'pipe'))).rejects.toThrow('neither a file nor a folder');
  });

  test('a missing source, or a folder in place of a file, changes nothing', async () => {
    const { copy } = await setUp();
    const target = folderWith({ file: 'old' });
    await expect(copy(join(target, 'gone'), join(target, 'new'))).rejects.toThrow(/gone.*no such file or directory/i);
    await expect(copy(folderWith({ a: 'a' }), join(target, 'file'))).rejects.toThrow('file');
    expect(treeOf(target)).toEqual(treeOf(folderWith({ file: 'old' })));
  });

  test.each([
    [{ 'z/a': 'new' }, { z: 'old' }],
    [{ z: 'new' }, { 'z/a': 'old' }],
  ])('a clash of %j with %j changes nothing', async (ours, theirs) => {
    const { copy } = await setUp();
    const target = folderWith({ a: 'old', ...theirs });
    const before = treeOf(target);
    await expect(copy(`${folderWith({ a: 'new', b: 'new', ...ours })}/.`, target)).rejects.toThrow(
      /\/z,? (which )?is /,
    );
    expect(treeOf(target)).toEqual(before);
  });
});

/** A Pod whose `tar` is this Node program. */
function podWithTar(code, files) {
  const bin = folderWith(files);
  programIn(bin, 'tar', code);
  return freshPod({ env: { PATH: `${bin}:${process.env.PATH}` } });
}

describe('into a Pod', () => {
  test('a folder goes inside one that exists, and a missing one is an error', async () => {
    const { kube, pod, folder } = await freshPod({ files: { '-srv/kept': '' } });
    const from = join(folderWith({ 'app/a': '' }), 'app');
    await copyToPod(kube, pod, { from, to: '-srv' });
    await expect(copyToPod(kube, pod, { from: join(from, 'a'), to: 'gone/' })).rejects.toThrow('./gone/ is no folder');
    expect(namesIn(folder)).toEqual(['-srv/', '-srv/app/', '-srv/app/a', '-srv/kept']);
  });

  test('an archive that ends between two files, which tar takes for whole, is refused', async () => {
    const { kube, pod, folder } = await podWithTar("fs.writeFileSync('a', 'first');");
    const from = join(folderWith({ a: 'first' }), 'a');
    await expect(copyToPod(kube, pod, { from, to: 'a' })).rejects.toThrow('the archive was cut short');
    expect(namesIn(folder)).toEqual([]);
  });

  test('a retry after the folder has arrived does not put another inside it', async () => {
    const bin = folderWith();
    const moveAndWait = `#!/bin/sh\nPATH=\${PATH#*:}; mv "$@"; rm "$0"; sleep 1`;
    writeFileSync(join(bin, 'mv'), moveAndWait, { mode: 0o755 });
    const { kube, pod, folder, kubelet } = await freshPod({ env: { PATH: `${bin}:${process.env.PATH}` } });
    const copy = copyToPod(kube, pod, { from: folderWith({ a: '' }), to: 'new', retries: 1 });
    await eventually(() => readdirSync(bin)).toEqual([]);
    kubelet.cut();
    await copy;
    expect([kubelet.granted.length, namesIn(join(folder, 'new'))]).toEqual([2, ['a']]);
  });

  test('a failure is reported without sending the rest', async () => {
    const { kube, pod, kubelet } = await freshPod();
    let sent = 0;
    const copy = copyToPod(kube, pod, { from: largeFile(), to: 'gone/a', onProgress: ({ bytes }) => (sent = bytes) });
    await expect(copy).rejects.toThrow(/in pod\/web: \.\/gone\/ is no folder$/);
    expect(sent).toBeLessThan(LARGE / 2);
    await eventually(() => kubelet.wires.size).toBe(0);
  });

  test('a folder gets a mode that bars writing after its contents, as BusyBox needs', async () => {
    const { kube, pod, folder } = await podWithTar("fs.writeFileSync('../archive', fs.readFileSync(0));");
    const from = join(folderWith({ 'app/a': '' }), 'app');
    chmodSync(from, 0o555);
    await failureOf(copyToPod(kube, pod, { from, to: 'app' }));
    chmodSync(from, 0o755);
    const entries = await unpackTar(readFileSync(join(folder, 'archive')));
    const shown = entries.map(({ header }) => (header.type === 'directory' ? header.mode : header.name));
    expect(shown.slice(0, 3)).toEqual([0o755, 'app/a', 0o555]);
  });

  test('a file that goes away meanwhile fails the copy', async () => {
    const { kube, pod, folder } = await freshPod();
    const from = folderWith({ a: 'a', b: 'b' });
    const onProgress = () => rmSync(join(from, 'b'), { force: true });
    await expect(copyToPod(kube, pod, { from, to: 'copy', onProgress })).rejects.toThrow(
      /cannot read .*b: no such file/,
    );
    await eventually(() => readdirSync(folder)).toEqual([]);
  });
});

describe('an archive from a Pod', () => {
  const file = (name) => ({ header: { name, size: 3, mode: 0o6755 }, body: 'bad' });
  const link = (name, linkname, type = 'symlink') => ({ header: { name, size: 0, type, linkname } });

  /** Copies to `out/to`, beside `out/safe`. */
  async function receive(entriesFor, { ending = '', cut = 0, to = 'to', prepare = () => {} } = {}) {
    const out = folderWith({ safe: 'safe' });
    prepare(out);
    const root = { header: { name: './data/', type: 'directory', size: 0 } };
    const archive = await packTar([root, ...entriesFor(out)]);
    const code = `fs.writeSync(1, fs.readFileSync(__dirname + '/archive')); ${ending}`;
    const { kube, pod } = await podWithTar(code, { archive: archive.subarray(0, archive.length - cut) });
    const before = treeOf(out);
    const outcome = await copyFromPod(kube, pod, { from: 'data', to: join(out, to) }).catch((error) => error);
    return { outcome, before, out };
  }

  test.each(
    Object.entries({
      'a path that climbs': () => [file('data/../../../safe')],
      'an absolute path': (out) => [file(join(out, 'safe'))],
      'a path that was not asked for': () => [file('database')],
      'a hard link to outside': (out) => [link('data/l', join(out, 'safe'), 'link')],
      'a hard link that climbs': () => [link('data/l', 'data/../../../safe', 'link')],
      'a hard link through a link': (out) => [link('data/s', out), link('data/l', 'data/s/safe', 'link')],
      'a link in place of the root': (out) => [link('data', out.slice(1)), file('data')],
      'a link under a link': () => [link('data/a', '.'), link('data/a/b', '..')],
    }),
  )('%s is refused, and nothing is written', async (_, entriesFor) => {
    const { outcome, before, out } = await receive(entriesFor);
    expect(outcome.name).toBe('KeelsonError');
    expect(treeOf(out)).toEqual(before);
  });

  test('a link that leads outside is left out, nothing goes through it, and no file is set-uid', async () => {
    const { outcome, before, out } = await receive((folder) => [
      link('data/abs', folder),
      file('data/abs/safe'),
      link('data/up', '..'),
      link('data/d/top', '..'),
      link('data/sly', 'd/top/..'),
      link('data/moved', 'data/d/top', 'link'),
    ]);
    expect(outcome.warnings.map((warning) => /link (\w+)/.exec(warning)[1])).toEqual(['abs', 'up', 'sly', 'moved']);
    expect(treeOf(out)).toEqual({
      ...before,
      'to/': '755',
      'to/abs/': '755',
      'to/abs/safe': '755 bad',
      'to/d/': '755',
      'to/d/top': '-> ..',
    });
  });

  test('a file in place of the folder ".." does not land beside the target', async () => {
    const out = folderWith({ safe: 'safe', 'to/kept': '' });
    const archive = await packTar([file('./safe')]);
    const { kube, pod } = await podWithTar("fs.writeSync(1, fs.readFileSync(__dirname + '/archive'))", { archive });
    const before = treeOf(out);
    await expect(copyFromPod(kube, pod, { from: 'a/..', to: join(out, 'to') })).rejects.toThrow('sent a file for');
    expect(treeOf(out)).toEqual(before);
  });

  test('a private file stays private, a read-only folder read-only, and a failure leaves no new folder', async () => {
    const prepare = (out) => {
      mkdirSync(join(out, 'to/d'), { recursive: true });
      writeFileSync(join(out, 'to/d/key'), '', { mode: 0o600 });
      chmodSync(join(out, 'to/d'), 0o555);
    };
    const { out } = await receive(() => [file('data/d/key')], { prepare });
    expect(treeOf(join(out, 'to'))).toEqual({ 'd/': '555', 'd/key': '700 bad' });
    chmodSync(join(out, 'to/d'), 0o755);
    const failed = await receive(() => [file('database')], { to: 'deep/er/to' });
    expect(treeOf(failed.out)).toEqual(failed.before);
  });

  test('nothing goes through a link that was there already', async () => {
    const prepare = (out) => (mkdirSync(join(out, 'to')), symlinkSync('..', join(out, 'to/up')));
    const { outcome, before, out } = await receive(() => [file('data/first'), file('data/up/safe')], { prepare });
    expect(outcome.message).toMatch(/cannot put a folder at .*up, which is a link/);
    expect(treeOf(out)).toEqual(before);
  });

  test.each([
    [{ cut: 1024 }, 'it sent no whole archive'],
    [{ cut: 1535 }, 'it sent no whole archive'],
    [{ ending: "console.error('tar: b: Permission denied'); process.exit(2)" }, 'tar: b: Permission denied'],
    [{ ending: "fs.writeSync(1, 'Welcome!')" }, 'it sent no whole archive'],
  ])('with %j, it fails and leaves nothing', async (options, message) => {
    const { outcome, out } = await receive(() => [file('data/a')], options);
    expect(outcome.message).toContain(message);
    expect(namesIn(out)).toEqual(['safe']);
  });

  test('a file that grew while it was read is only a warning', async () => {
    const warning = 'tar: ./data/a: file changed as we read it';
    const { outcome, out } = await receive(() => [file('data/a')], {
      ending: `console.error('${warning}'); process.exit(1)`,
    });
    expect([outcome.warnings, existsSync(join(out, 'to/a'))]).toEqual([[warning], true]);
  });
});
