import { readdirSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';

import { describe, expect, test } from 'vitest';

import { build } from '../../src/entry/kustomize.js';
import { parseAll, stringify } from '../../src/entry/yaml.js';
import { folderWith } from '../support/files.js';
import { remoteWith } from '../support/git.js';
import { ConfigMap, named } from '../support/objects.js';
import { keelson } from '../support/run.js';
import { listen } from '../support/stand-in.js';
import { including, repoUrls } from './recorded/repo-urls.js';

const map = (name) => stringify(named(ConfigMap, name));
const base = { 'base/kustomization.yaml': 'resources: [c.yaml]', 'base/c.yaml': map('first') };
const namesIn = (objects) => objects.map(({ metadata }) => metadata.name);
const builtNames = async (url, options) => namesIn((await build({ resources: [url] }, options)).objects);
const folderIncluding = (url) => folderWith({ 'kustomization.yaml': stringify({ resources: [url] }) });

describe('a base in a git repository', () => {
  test.each(repoUrls)('%s', async (url, origin) => {
    const { stdout, stderr } = await keelson(['build'], including(url));
    expect(parseAll(stdout)[0]?.metadata.annotations, stderr).toEqual({ 'config.kubernetes.io/origin': origin });
  });

  test('is taken at a tag, a branch, a commit or the head, and may be the target itself', async () => {
    const { url, git, commit, first } = remoteWith(base);
    for (const [name, mark] of Object.entries({ tagged: 'tag', 'release/1': 'branch' })) {
      commit({ 'base/c.yaml': map(mark) });
      git(mark, name);
    }
    commit({ 'base/c.yaml': map('head') });
    for (const [ref, name] of Object.entries({ tagged: 'tag', 'release/1': 'branch', [first]: 'first', '': 'head' }))
      expect(await builtNames(`${url}//base?ref=${ref}`)).toEqual([name]);
    expect(namesIn((await build(`${url}//base`)).objects)).toEqual(['head']);
  });

  test.each(['32.01s', '0.33333m', '1000h', '0.001'])('may be given the timeout %s', async (timeout) => {
    expect(await builtNames(`${remoteWith(base).url}//base?timeout=${timeout}`)).toEqual(['first']);
  });

  test('has its submodules, unless the URL says otherwise', async () => {
    const outer = remoteWith({ 'kustomization.yaml': 'resources: [inner/base]' });
    outer.git('submodule', 'add', remoteWith(base).url, 'inner');
    outer.commit();
    const env = { GIT_ALLOW_PROTOCOL: 'file' };
    expect((await keelson(['build', outer.url], { env })).stdout).toBe(map('first'));
    expect((await keelson(['build', `${outer.url}?submodules=false`], { env })).stderr).toContain('no such file');
  });

  test.each([
    ['base', 0],
    ['absent', 1],
  ])('leaves no checkout behind, nor touches the repository of a git hook: %s', async (path, code) => {
    const [scratch, hooked] = [folderWith(), folderWith()];
    const cwd = folderIncluding(`${remoteWith(base).url}//${path}`);
    expect((await keelson(['build'], { cwd, env: { TMPDIR: scratch, GIT_DIR: hooked } })).code).toBe(code);
    expect([scratch, hooked].flatMap((folder) => readdirSync(folder))).toEqual([]);
  });

  test('a fault names the repository, and the line that includes it', async () => {
    const { url } = remoteWith({ ...base, 'base/c.yaml': 'kind: ConfigMap' });
    await expect(build('.', { cwd: folderIncluding(`${url}//base`) })).rejects.toThrow(
      `${url}//base/c.yaml:1:1: this ConfigMap has no metadata.name; included by kustomization.yaml:2`,
    );
    await expect(builtNames(`${url}//base?ref=main`)).rejects.toThrow(`${url}//base/c.yaml?ref=main:1:1: `);
    await expect(builtNames(`${url}//base?ref=absent`)).rejects.toThrow(`cannot fetch ${url} at absent: git failed`);
  });

  test('cannot reach out of its repository, even with no load restrictor', async () => {
    const outside = folderWith(base);
    const { url, folder, commit } = remoteWith({
      'file/kustomization.yaml': `resources: [${outside}/base/c.yaml]`,
      'linked/kustomization.yaml': 'resources: [../link]',
    });
    symlinkSync(join(outside, 'base'), join(folder, 'link'));
    commit();
    for (const path of ['file', 'linked', 'link', '..'])
      await expect(builtNames(`${url}//${path}`, { loadRestrictor: 'none' })).rejects.toThrow('lies outside');
  });

  test('cannot include itself', async () => {
    const { url, commit } = remoteWith(base);
    commit({ 'base/kustomization.yaml': `resources: ["${url}//base"]` });
    await expect(builtNames(`${url}//base`)).rejects.toThrow('makes a cycle');
  });

  test.each([
    ['file:///repo.git?ref=--upload-pack=program', 'is not a branch, a tag or a commit'],
    ['file:///repo.git?ref=main:other', 'is not a branch, a tag or a commit'],
    ['ssh://-oProxyCommand=program/org/repo', 'not the URL of a repository'],
    ['git@-oProxyCommand=program:org/repo', 'not the URL of a repository'],
    ['--upload-pack=program/org/repo.git', 'no such file or directory'],
    ['ext::program/org/repo.git', 'no such file or directory'],
  ])('%s is refused before git runs', async (url, message) => {
    // With no git to be found, an attempt to run it would give another message.
    const { stderr } = await keelson(['build'], { cwd: folderIncluding(url), env: { PATH: folderWith() } });
    expect(stderr).toContain(message);
  });
});

describe('a file over HTTP', () => {
  async function serve(handle) {
    return `127.0.0.1:${(await listen(createServer(handle))).port}`;
  }

  test('may be a resource, a patch or the data of a generator, and may have moved', async () => {
    const files = { '/c.yaml': map('c'), '/p.yaml': `${map('c')}data: {a: b}`, '/motd': 'hello' };
    const host = await serve(({ url }, response) =>
      url in files ? response.end(files[url]) : response.writeHead(302, { location: '/c.yaml' }).end(),
    );
    const { objects } = await build({
      resources: [`http://${host}/org/repo/releases/latest`],
      patches: [{ path: `http://${host}/p.yaml` }],
      configMapGenerator: [{ name: 'g', files: [`http://${host}/motd`] }],
    });
    expect(objects.map(({ data }) => data)).toEqual([{ a: 'b' }, { motd: 'hello' }]);
  });

  test('sends the credentials in its URL, and keeps them out of an error', async () => {
    const seen = [];
    const host = await serve(({ headers }, response) => {
      seen.push(headers.authorization);
      response.writeHead(404).end();
    });
    await expect(builtNames(`http://me:secret@${host}/c.yaml?token=secret`)).rejects.toThrow(
      /^(?!.*secret).*cannot download .*status 404/,
    );
    expect(seen).toEqual([`Basic ${btoa('me:secret')}`]);
  });

  test('is given up when the signal aborts', async () => {
    const [controller, reason] = [new AbortController(), new Error('enough')];
    const host = await serve(() => controller.abort(reason));
    await expect(builtNames(`http://${host}/c.yaml`, { signal: controller.signal })).rejects.toBe(reason);
  });
});

test.each(['http://127.0.0.1/c.yaml', 'file:///repo.git'])('a build with no disk refuses %s', async (url) => {
  await expect(builtNames(url, { files: { 'other.yaml': '' } })).rejects.toThrow('in a build that has no disk');
});

test.each([
  ['/c.yaml', 'path: http:/HOST/c.yaml\n'],
  ['/org/repo/deploy/c.yaml?ref=v1', 'path: deploy/c.yaml\nrepo: http://HOST/org/repo\nref: v1\n'],
])("the origin of a file at %s is kustomize's", async (path, origin) => {
  const { port } = await listen(createServer((_, response) => response.end(map('c'))));
  const host = `127.0.0.1:${port}`;
  const { objects } = await build({ resources: [`http://${host}${path}`], buildMetadata: ['originAnnotations'] });
  expect(objects[0].metadata.annotations).toEqual({ 'config.kubernetes.io/origin': origin.replace('HOST', host) });
});
