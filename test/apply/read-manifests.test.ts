import { truncateSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';

import { expect, onTestFinished, test, vi } from 'vitest';

import { parseManifests, readManifests } from '../../src/entry/apply.js';
import { folderWith } from '../support/files.js';
import { listen } from '../support/stand-in.js';

const manifest = (name) => `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "${name}"}}`;

test("reads a folder's manifests in order of name, and says where each object is", async () => {
  const cwd = folderWith({
    'k/b.yml': `${manifest('b')}\n---\n${manifest('c')}`,
    'k/a.json': manifest('a'),
    'k/notes.txt': '[',
    'k/sub/é.yaml': manifest('d'),
  });
  const { objects, sources } = await readManifests(['k', '-'], { cwd, stdin: [manifest('piped')] });
  expect(objects.map(({ metadata }) => metadata.name)).toEqual(['a', 'b', 'c', 'piped']);
  expect(sources.slice(2)).toEqual([
    { file: join('k', 'b.yml'), line: 3, column: 1 },
    { file: '<stdin>', line: 1, column: 1 },
  ]);
  expect((await readManifests('k', { cwd, recursive: true })).objects).toHaveLength(4);
});

test('a named custom kind that ends in List is opened as kubectl opens it, with a warning', () => {
  const read = (apiVersion, metadata, rest) =>
    parseManifests(`{apiVersion: ${apiVersion}, kind: AllowList, metadata: ${metadata}, ${rest}}`, { file: 'f' });
  for (const items of ['items: []', 'items: null', 'items: [{metadata: {name: a}}]'])
    expect(read('a.example/v1', '{name: x}', items).warnings).toMatchObject([
      { message: expect.stringContaining('f:1: this AllowList has a name, but is read as a list') },
    ]);
  expect(read('a.example/v1', '{name: x}', 'spec: {items: []}')).toMatchObject({
    objects: [{ kind: 'AllowList' }],
    warnings: [],
  });
  expect([read('a.example/v1', '{}', 'items: []').warnings, read('v1', '{name: x}', 'items: []').warnings]).toEqual([
    [],
    [],
  ]);
});

test('the items of a typed list take its kind, and a kind that merely has items is no list', () => {
  const text =
    'apiVersion: v1\nkind: PodList\nitems: [{metadata: {name: p}}]\n---\n{apiVersion: a/v1, kind: Cart, metadata: {name: c}, items: [1]}';
  expect(parseManifests(text).objects.map(({ kind }) => kind)).toEqual(['Pod', 'Cart']);
});

test.each([
  ['just text', 'f:2:1: expected an object'],
  ['apiVersion: v1\nmetadata: {name: a}', 'f:2:1: this object has no kind'],
  ['kind: Pod\nmetadata: {name: a}', 'f:2:1: this Pod has no apiVersion'],
  ['apiVersion: v1\nkind: Pod', 'f:2:1: this Pod has no metadata.name'],
  [
    'apiVersion: v1\nkind: Pod\nmetadata:\n  name: no',
    'f:5:3: name must be a string; unquoted, this one is the boolean false',
  ],
])('refuses %j', (text, message) => {
  expect(() => parseManifests(`---\n${text}`, { file: 'f' })).toThrow(message);
});

test('names a path that is missing, empty or too large', async () => {
  const cwd = folderWith({ 'empty/notes.txt': '', 'large.yaml': '' });
  truncateSync(join(cwd, 'large.yaml'), 256 * 1024 * 1024 + 1);
  await expect(readManifests('absent', { cwd })).rejects.toThrow('absent: no such file or directory');
  await expect(readManifests('empty', { cwd })).rejects.toThrow('empty: this folder has no .yaml');
  await expect(readManifests('large.yaml', { cwd })).rejects.toThrow('large.yaml: larger than the limit of 256 MiB');
});

test('a block at the end of a file with no final newline has one, as it does for kubectl', () => {
  expect(parseManifests('apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nkey: |\n  pem').objects[0].key).toBe(
    'pem\n',
  );
});

test('text that is taken for a tag gets a warning, which does not quote it', () => {
  const { warnings } = parseManifests('apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nkey: !hunter2', {
    file: 'f',
  });
  expect(warnings.map(({ message }) => message)).toEqual([
    expect.stringMatching(/^f:4: a word that starts with "!" is a YAML tag/),
  ]);
});

test('a path that does not exist may be a pattern', async () => {
  const object = (name) => `{apiVersion: v1, kind: ConfigMap, metadata: {name: ${name}}}`;
  const cwd = folderWith({ 'x/b.yaml': object('b'), 'x/a.yaml': object('a'), 'x/[a].yaml': object('literal') });
  const namesAt = async (path) => (await readManifests([path], { cwd })).objects.map(({ metadata }) => metadata.name);
  expect([await namesAt('*/?.yaml'), await namesAt('x/[a].yaml')]).toEqual([['a', 'b'], ['literal']]);
  await expect(namesAt('x/*.json')).rejects.toThrow('x/*.json: no such file');
});

test('a misspelt option is refused, since skipped folders would be pruned', async () => {
  await expect(readManifests('.', { recursve: true })).rejects.toThrow('did you mean "recursive"');
});

test('a URL is read through the proxy, and its user goes to no other origin', async () => {
  const seen = [];
  const places = { '/first': '/second', '/second': 'http://other.test/third', '/loop': '/loop', '/file': 'file:///a' };
  const proxy = createServer(({ url, headers }, response) => {
    seen.push([url, headers.authorization]);
    const location = places[new URL(url).pathname];
    if (url.endsWith('/cut')) response.writeHead(200, { 'content-length': 99 }).write('{', () => response.destroy());
    else response.writeHead(location ? 302 : 200, location && { location }).end(manifest('far'));
  });
  vi.stubEnv('HTTP_PROXY', `127.0.0.1:${(await listen(proxy)).port}`);
  vi.stubEnv('NO_PROXY', 'none.test');
  onTestFinished(() => vi.unstubAllEnvs());

  expect((await readManifests('http://me:p%40ss@files.test/first')).objects[0].metadata.name).toBe('far');
  const login = `Basic ${btoa('me:p@ss')}`;
  expect(seen).toEqual([
    ['http://files.test/first', login],
    ['http://files.test/second', login],
    ['http://other.test/third', undefined],
  ]);
  await expect(readManifests('http://files.test/loop')).rejects.toThrow('redirected more than 10 times');
  await expect(readManifests('http://files.test/file')).rejects.toThrow('no valid web address');
  await expect(readManifests('http://files.test/cut')).rejects.toThrow('the connection to http://files.test failed');
});
