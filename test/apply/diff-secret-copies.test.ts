import { describe, expect, test } from 'vitest';

import { apply, diff, diffManifests } from '../../src/entry/apply.js';
import { blame, blameLines, build } from '../../src/entry/kustomize.js';
import { inline, object, over, overlay } from '../kustomize/kept/inputs.js';
import { freshClient } from '../support/cluster.js';
import { deployment } from '../support/objects.js';

const secret = (word, metadata) => object('v1', 'Secret', { stringData: { word } }, { name: 'login', ...metadata });
const web = (container) => deployment('web', [{ name: 'app', image: 'app:1', ...container }]);
const APP = 'spec.template.spec.containers.0';
const copy = (fieldPaths, options, source = { kind: 'Secret', fieldPath: 'stringData.word' }) => ({
  replacements: [{ source, targets: [{ select: { kind: 'Deployment' }, fieldPaths, options }] }],
});
const env = (...names) => ({ env: names.map((name) => ({ name, value: name.toLowerCase() })) });
const toEnv = (name = 'WORD') => copy([`${APP}.env.[name=${name}].value`]);
const basic = (word) => over([secret(word), web(env('WORD'))], toEnv());
const built = (files) => build('.', { files, history: true });
const changeToWeb = (changes) => changes.find((change) => change.object.kind === 'Deployment');

describe("a Secret's value is masked in a diff and in blame", () => {
  test.each(
    Object.entries({
      'a replacement copies it': basic,
      'it becomes part of a text': (word) =>
        over([secret(word), web({ args: ['--word=x'] })], copy([`${APP}.args.0`], { delimiter: '=', index: 1 })),
      'a var copies it': (word) =>
        over([secret(word), web({ args: ['--word=$(WORD)'] })], {
          vars: [
            {
              name: 'WORD',
              objref: { apiVersion: 'v1', kind: 'Secret', name: 'login' },
              fieldref: { fieldPath: 'stringData.word' },
            },
          ],
        }),
      'its whole mapping is copied': (word) =>
        over(
          [secret(word), web()],
          copy(['spec.template.metadata.annotations'], { create: true }, { kind: 'Secret', fieldPath: 'stringData' }),
        ),
      'the Secret is local-config': (word) =>
        over(
          [secret(word, { annotations: { 'config.kubernetes.io/local-config': 'true' } }), web(env('WORD'))],
          toEnv(),
        ),
      'an overlay deletes the Secret': (word) =>
        overlay(basic(word), { patches: [inline({ ...secret('x'), $patch: 'delete' })] }),
      'an overlay changes the Secret': (word) => overlay(basic(word), { patches: [inline(secret('other'))] }),
      'an overlay removes the key': (word) => overlay(basic(word), { patches: [inline(secret(null))] }),
      'a JSON patch rewrites the copy': (word) =>
        overlay(basic(word), { patches: [inline([{ op: 'add', path: '/spec/paused', value: true }])] }),
    }),
  )('if %s', async (_, filesWith) => {
    const [older, newer] = [await built(filesWith('hunter1')), await built(filesWith('hunter2'))];
    expect(JSON.stringify(newer.objects.find(({ kind }) => kind === 'Deployment'))).toContain('hunter2');
    const changes = diffManifests(older, newer);
    expect(changeToWeb(changes).text).toMatch(/^-.*\*\*\* \(before\).*\n\+.*\*\*\* \(after\)/m);
    expect(JSON.stringify([changes, diffManifests([], newer), blame(newer), blameLines(newer)])).not.toContain(
      'hunter',
    );
  });

  test('if the kustomization is given as data', async () => {
    const { replacements } = copy([`${APP}.env.0.value`], {}, { kind: 'Secret', fieldPath: 'data.word' });
    const result = await build(
      { resources: ['all.yaml'], secretGenerator: [{ name: 'login', literals: ['word=hunter2'] }], replacements },
      { files: over(web({ ...env('WORD'), envFrom: [{ secretRef: { name: 'login' } }] })), history: true },
    );
    const { after } = changeToWeb(diffManifests([], result));
    expect(after).toMatch(/value: '\*\*\*'.*name: login-\w+/s);
    expect(JSON.stringify(blame(result))).not.toContain(btoa('hunter2'));
  });
});

test('a var that also fills a Secret is not masked elsewhere', async () => {
  const files = over(
    [secret('$(NAME)'), web({ args: ['$(NAME)'] })],
    {
      vars: [{ name: 'NAME', objref: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' } }],
      namePrefix: 'p-',
      configurations: ['vars.yaml'],
    },
    { 'vars.yaml': 'varReference: [{kind: Secret, path: stringData}]' },
  );
  const result = await built(files);
  expect(result.objects[0].stringData).toEqual({ word: 'p-web' });
  expect(JSON.stringify([blame(result, 'deploy/web'), changeToWeb(diffManifests([], result))])).not.toContain('***');
});

test("a diff with the cluster masks the live object's copies too, wherever they have moved", async () => {
  const kube = await freshClient();
  const version = (word, names, args) =>
    built(
      over(
        [secret(word), web({ ...env(...names), args })],
        copy([`${APP}.env.${names.length - 1}.value`, `${APP}.args.${args.length - 1}`]),
      ),
    );
  const first = await version('hunter1', ['WORD'], ['x']);
  await apply(kube, first);
  expect(await diff(kube, first)).toEqual([]);

  const rotated = await diff(kube, await version('hunter2', ['MODE', 'WORD'], ['serve', 'x']));
  expect(changeToWeb(rotated).paths).toContain('spec.template.spec.containers[0].env[1].value');
  expect(changeToWeb(rotated).after).toMatch(/- serve.*value: mode/s);
  const renamed = await diff(kube, await version('hunter1', ['PASSWORD'], ['x']));
  expect(changeToWeb(renamed).before).toContain('name: WORD');
  expect(JSON.stringify([rotated, renamed])).not.toContain('hunter');
});
