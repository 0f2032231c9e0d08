import { describe, expect, test } from 'vitest';

import { checkFiles } from '../../src/entry/operations.js';
import { folderWith } from '../support/files.js';
import { repositoryWith } from '../support/git.js';

const configMap = (name, rest = '') => `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n${rest}`;
const widget = (spec) => `apiVersion: shop.example/v1\nkind: Widget\nmetadata: {name: w}\nspec: ${spec}\n`;
const crd = (properties) => `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.shop.example}
spec:
  group: shop.example
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
  - name: v1
    served: true
    storage: true
    schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {${properties}}}}}}
`;
const holding = (folder, text) => ({
  [`${folder}/kustomization.yaml`]: 'resources: [all.yaml]',
  [`${folder}/all.yaml`]: text,
});
const placesIn = ({ findings }) =>
  findings.map(({ rule, source }) => `${rule} ${source?.file.replaceAll('\\', '/')}:${source?.line}`);
const checkIn = (files, target, options = {}) => checkFiles(target, { cwd: folderWith(files), ...options });

describe('files', () => {
  test.each([
    ['bad indentation', 'a:\n  b: 1\n c: 2\n', 4],
    ['a quote that is never closed', 'a: "b\n', 2],
    ['a bracket that is never closed', 'a: [[b,\n', 2],
    ['a tab', 'a:\n\tb: 1\n', 3],
    ['text', 'just text\n', 2],
    ['no kind', 'apiVersion: v1\n', 2],
    ['no name', 'apiVersion: v1\nkind: ConfigMap\nmetadata: {}\n', 4],
    ['a number that JSON lacks', configMap('a', 'data: {a: .inf}\n'), 6],
    ['a tag that does not fit', '!!null a\n', 2],
  ])('a document with %s is a finding, and the next is still checked at its own line', async (_, text, line) => {
    const file = `---\n${text}---\n${configMap('b', 'dta: {}\n')}`;
    const report = await checkIn({ 'a.yaml': file }, { paths: 'a.yaml' });
    expect(placesIn(report)).toEqual([`input a.yaml:${line}`, `unknown-field a.yaml:${file.split('\n').length - 1}`]);
  });

  test('the line of a password is not shown, whichever field the finding is about', async () => {
    const files = {
      'a.yaml': `${crd('word: {type: string, format: password}, size: {type: integer}')}---\n`,
      'b.yaml': widget('{word: hunter2, size: a}\nextra: 1'),
    };
    const report = await checkIn(files, { paths: '.' });
    expect(report.findings.map((finding) => report.lineOf(finding))).toEqual(['extra: 1', undefined]);
  });

  test("one file's fault leaves the other files, and one item's the other items", async () => {
    const list = `{apiVersion: v1, kind: List, items: [\n7,\n{apiVersion: v1, kind: ConfigMap, metadata: {name: A}}]}`;
    const report = await checkIn({ 'a.yaml': Buffer.from([0xff]), 'b.yaml': list }, { paths: '.' });
    expect(placesIn(report)).toEqual(['input a.yaml:1', 'input b.yaml:2', 'invalid b.yaml:3']);
  });

  test('a file is given up after a hundred syntax errors', async () => {
    const { findings } = await checkIn({ 'a.yaml': '---\na: [\n'.repeat(1000) }, { paths: 'a.yaml' });
    expect(findings).toHaveLength(101);
    expect(findings.at(-1)!.message).toBe('after 100 syntax errors, the rest is not read');
  });

  test.each([
    [{ paths: 'nope.yaml' }, 'nope.yaml: no such file'],
    [{ paths: 'empty.yaml' }, 'no objects passed to check'],
    [{ kustomization: '.' }, 'this folder has no kustomization.yaml'],
    [{ kustomizationsIn: '.' }, 'no kustomization to build'],
    [{ path: '.' }, 'checkFiles needs { paths }'],
  ])('%j names nothing to check, which is an error', async (target, message) => {
    await expect(checkIn({ 'empty.yaml': '# none\n' }, target)).rejects.toThrow(message);
  });

  test('a kustomization among the schemas is built, and a malformed schema file is a finding', async () => {
    const files = { 'w.yaml': widget('{size: big}'), ...holding('crd', crd('size: {type: integer}')), 'bad.yaml': '[' };
    const report = await checkIn(files, { paths: 'w.yaml' }, { schemas: ['crd', 'bad.yaml'] });
    expect(placesIn(report)).toEqual(['input bad.yaml:1', 'schema w.yaml:4']);
  });

  test('an object that the selector leaves out still serves as a CRD, and has not left the input', async () => {
    const selected = widget('{size: big}').replace('name: w', 'name: w, labels: {tier: web}');
    const files = { 'a.yaml': `${crd('size: {type: integer}')}---\n${selected}`, 'old.yaml': crd('') };
    const report = await checkIn(files, { paths: 'a.yaml' }, { labelSelector: 'tier=web', against: 'old.yaml' });
    expect([placesIn(report), report.objectCount]).toEqual([['schema a.yaml:17'], 1]);
  });

  test('schemas that hold no CRD get a warning', async () => {
    const warnings: string[] = [];
    const options = { schemas: ['a.yaml'], onWarning: (message) => warnings.push(message) };
    await checkIn({ 'a.yaml': configMap('a') }, { paths: 'a.yaml' }, options);
    expect(warnings).toEqual(['a.yaml: these schemas hold no CustomResourceDefinition']);
  });

  test('a field that a patch has removed is placed at that patch', async () => {
    const patch = '- target: {kind: CustomResourceDefinition}\n  patch: |\n    - {op: remove, path: /spec/scope}\n';
    const files = { 'crd.yaml': crd(''), 'kustomization.yaml': `resources: [crd.yaml]\npatches:\n${patch}` };
    expect(placesIn(await checkIn(files, { kustomization: '.' }))).toEqual(['invalid kustomization.yaml:5']);
  });
});

describe('a repository', () => {
  const overlay = (name) => ({ [`${name}/kustomization.yaml`]: `resources: [../base]\nnamePrefix: ${name}-\n` });

  test('a finding in a shared base is given once, and a failed build stops no other', async () => {
    const report = await checkIn(
      {
        ...holding('base', `${configMap('a', 'dta: {}\n')}---\n${configMap('b', 'dta: {}\n')}`),
        'broken/kustomization.yaml': 'resources: [nope.yaml]',
        ...overlay('dev'),
        ...overlay('prod'),
      },
      { kustomizationsIn: '.' },
    );
    expect(placesIn(report)).toEqual([
      'input broken/kustomization.yaml:1',
      'unknown-field base/all.yaml:5',
      'unknown-field base/all.yaml:11',
    ]);
    expect(report.findings.map((finding) => report.foundIn(finding))).toEqual([
      ['broken'],
      ['dev', 'prod'],
      ['dev', 'prod'],
    ]);
    expect(report).toMatchObject({ objectCount: 4, kustomizations: ['broken', 'dev', 'prod'] });
  });

  test("a component's patch needs to have an effect in only one overlay", async () => {
    const patch = (name) => `- {target: {name: ${name}}, patch: '- {op: add, path: /immutable, value: true}'}\n`;
    const using = (name) => ({
      [`${name}/kustomization.yaml`]: `configMapGenerator: [{name: ${name}}]\ncomponents: [../c]`,
    });
    const files = {
      'c/kustomization.yaml': `kind: Component\npatches:\n${patch('prod')}${patch('nothing')}`,
      ...using('dev'),
      ...using('prod'),
    };
    expect(placesIn(await checkIn(files, { kustomizationsIn: '.' }))).toEqual(['no-effect c/kustomization.yaml:4']);
  });

  test('different errors that overlays get at one line of a base are both given', async () => {
    const adding = (name, change) => ({
      [`${name}/kustomization.yaml`]: `resources: [../base]\nnamePrefix: ${name}-\npatches:\n- target: {kind: Pod}\n  patch: |\n    - {op: add, path: /spec/${change}}`,
    });
    const pod =
      '{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: a, volumeDevices: [{name: v, devicePath: /v}]}]}}';
    const claim =
      'volumes, value: [{name: v, persistentVolumeClaim: {claimName: c}}]}\n    - {op: add, path: /spec/containers/0/volumeMounts, value: [{name: v, mountPath: /m}]';
    const files = {
      ...holding('base', pod),
      ...adding('dev', 'hostname, value: a'),
      ...adding('prod', claim),
      ...adding('test', 'hostname, value: b'),
    };
    const report = await checkIn(files, { kustomizationsIn: '.' });
    expect(report.findings.map((finding) => [finding.message, report.foundIn(finding)])).toEqual([
      [`"v" is not one of the Pod's volumes that are claims`, ['dev', 'test']],
      ['"v" is in volumeMounts too', ['prod']],
    ]);
  });

  test('a base that only an unused Component includes is built', async () => {
    const files = {
      ...holding('base', '['),
      'c/kustomization.yaml': 'kind: Component\nresources: [../base]',
      ...holding('app', configMap('a')),
    };
    expect(placesIn(await checkIn(files, { kustomizationsIn: '.' }))).toEqual(['input base/all.yaml:1']);
  });

  test.each([{ kustomization: 'app' }, { kustomizationsIn: '.' }])('%j with no objects is an error', async (target) => {
    await expect(checkIn(holding('app', '# none'), target)).rejects.toThrow('no objects passed to check');
  });

  test('the version of a CRD that fits is chosen for the version of Kubernetes', async () => {
    const selectable = crd('size: {type: integer}').replace(
      '    served:',
      '    selectableFields: [{jsonPath: .spec.size}]\n    served:',
    );
    const files = {
      ...holding('app', widget('{size: 1}')),
      ...holding('new', selectable),
      ...holding('old', crd('size: {type: integer}')),
    };
    const report = await checkIn(files, { kustomizationsIn: '.' }, { kubeVersion: '1.29' });
    expect(placesIn(report)).toEqual(['unknown-field new/all.yaml:10']);
  });

  test('a base that does not build is one finding', async () => {
    const files = { ...holding('base', '['), ...overlay('dev'), ...overlay('prod') };
    expect(placesIn(await checkIn(files, { kustomizationsIn: '.' }))).toEqual(['input base/all.yaml:1']);
  });

  test("one kustomization's CRDs serve the others, and of two versions the one that fits", async () => {
    const files = {
      ...holding('app-bad', widget('{size: big}')),
      ...holding('app-new', widget('{size: 1, colour: red}')),
      ...holding('operator-1', crd('size: {type: integer}')),
      ...holding('operator-2', crd('size: {type: integer}, colour: {type: string}')),
      ...holding('own', `${widget('{colour: red}')}---\n${crd('')}`),
    };
    expect(placesIn(await checkIn(files, { kustomizationsIn: '.' }))).toEqual([
      'schema app-bad/all.yaml:4',
      'unknown-field own/all.yaml:4',
    ]);
  });

  test('the objects of a kustomization that is gone are removed, unless another now holds them', async () => {
    const namespace = (name) => `---\n{apiVersion: v1, kind: Namespace, metadata: {name: ${name}}}\n`;
    const { top: cwd, write } = repositoryWith(holding('old', namespace('moved') + namespace('lost')));
    write({ old: null, ...holding('new', namespace('moved')) });
    const removed = async () =>
      (await checkFiles({ kustomizationsIn: '.' }, { cwd, against: 'HEAD' })).findings.map(
        ({ rule, object }) => object?.name ?? rule,
      );
    expect(await removed()).toEqual(['lost']);
    write(holding('new', '['));
    expect(await removed()).toEqual(['input']);
  });

  test('each is compared with its older self, in a revision or in a folder', async () => {
    const frozen = (value) => configMap('a', `immutable: true\ndata:\n  level: ${value}\n`);
    const older = { ...holding('base', frozen('info')), ...overlay('prod'), ...holding('mended', '[') };
    const { top: cwd, write } = repositoryWith(older);
    write({ ...holding('base', frozen('debug')), ...holding('mended', frozen('x')), ...overlay('new') });
    for (const against of ['HEAD', folderWith(older)]) {
      const report = await checkFiles({ kustomizationsIn: '.' }, { cwd, against });
      expect(report.findings.map((finding) => [finding.rule, report.foundIn(finding)])).toEqual([
        ['no-older-version', ['mended']],
        ['immutable', ['prod']],
      ]);
    }
  });
});

describe('source lines', () => {
  const secret = (rest) => `apiVersion: v1\nkind: Secret\nmetadata: {name: s}\n${rest}\n`;
  const patched = (patch) => ({
    's.yaml': secret('stringData: {a: b}'),
    'kustomization.yaml': `resources: [s.yaml]\npatches:\n${patch}`,
  });
  const file = (text) => ({ 'a.yaml': text });

  test.each([
    ['a Secret', file(secret('data: {password: hunter2!}'))],
    ['a misspelt field of a Secret', file(secret('strngData: {password: hunter2}'))],
    ['a Secret that does not parse', file(secret('stringData:\n  password: "hunter2'))],
    ['a repeated key of a Secret', file(secret('stringData:\n  password: a\n  password: hunter2'))],
    ['a Secret with no kind', file('{apiVersion: v1, metadata: {name: s}, stringData: {a: hunter2}}')],
    ['a Secret with a misspelt kind', file('{apiVersion: v1, kind: Secert, metadata: {name: s}, data: {a: hunter2}}')],
    [
      'a Secret with a misspelt kind, in block style',
      file('apiVersion: v1\nkind: Secrets\nmetadata: {name: s}\ndata: {a: hunter2, a: hunter2}'),
    ],
    ['a value that holds a document marker', file(secret('stringData:\n  a: |\n---\nkind: Config\ntoken: "hunter2'))],
    [
      'a List on one line',
      file(
        '{apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: ConfigMap, metadata: {name: A}}, {apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {a: hunter2}}]}',
      ),
    ],
    [
      'an inline patch that matches nothing',
      patched(`- {target: {name: t}, patch: '- {op: add, path: /stringData/a, value: hunter2}'}`),
    ],
    ['a literal', { 'kustomization.yaml': 'secretGenerator:\n- name: s\n  literals:\n  - a b=hunter2' }],
    ['a literal with no key', { 'kustomization.yaml': 'secretGenerator:\n- name: s\n  literals:\n  - hunter2' }],
    [
      'a generator on one line',
      { 'kustomization.yaml': 'secretGenerator: [{name: s, behavior: x, literals: [a=hunter2]}]' },
    ],
    [
      'a kustomization on one line',
      {
        'kustomization.yaml': '{configMapGenerator: [{name: A}], secretGenerator: [{name: s, literals: [a=hunter2]}]}',
      },
    ],
    ['an env file', { 'kustomization.yaml': 'secretGenerator: [{name: s, envs: [e]}]', e: 'a=1\na=hunter2\n' }],
    [
      'an env file that a ConfigMap shares',
      { 'kustomization.yaml': 'configMapGenerator: [{name: c, envs: [e]}]', e: 'a b=hunter2\n' },
    ],
    [
      'an inline patch that fails',
      patched('- target: {name: s}\n  patch: |\n    - {op: replace, path: /data/nope, value: hunter2}'),
    ],
    [
      'a patch file that fails',
      {
        ...patched('- {target: {name: s}, path: p.yaml}'),
        'p.yaml': '- {op: replace, path: /data/nope, value: hunter2}',
      },
    ],
    [
      'a copy of a value in another kind',
      {
        'a.yaml': `${secret('stringData: {a: hunter2!}')}---\n${configMap('c', '  labels: {a: b}')}`,
        'kustomization.yaml':
          'resources: [a.yaml]\nreplacements:\n- source: {name: s, fieldPath: stringData.a}\n  targets: [{select: {name: c}, fieldPaths: [metadata.labels.a]}]',
      },
    ],
    [
      "a copy that a CEL rule's message would quote",
      {
        'a.yaml': [
          secret('stringData: {a: hunter2}'),
          widget('{word: a}'),
          crd("word: {type: string, x-kubernetes-validations: [{rule: 'false', messageExpression: self}]}"),
        ].join('---\n'),
        'kustomization.yaml':
          'resources: [a.yaml]\nreplacements:\n- source: {name: s, fieldPath: stringData.a}\n  targets: [{select: {name: w}, fieldPaths: [spec.word]}]',
      },
    ],
  ])('nothing shows the value in %s', async (_, files) => {
    const report = await checkIn(files, 'kustomization.yaml' in files ? { kustomization: '.' } : { paths: '.' });
    expect(report.findings).not.toEqual([]);
    expect(JSON.stringify(report.findings.map((finding) => [finding, report.lineOf(finding)]))).not.toContain(
      'hunter2',
    );
  });

  test('a line is shown in a kustomization with very many blank lines', async () => {
    const files = { 'kustomization.yaml': `${'\n'.repeat(300_000)}configMapGenerator:\n- name: Big\n` };
    const report = await checkIn(files, { kustomization: '.' });
    expect(report.findings.map((finding) => report.lineOf(finding))).toEqual(['- name: Big']);
  });

  test('the lines beside a Secret are shown, however the file was saved', async () => {
    const text = `\ufeff${secret('stringData: {a: b}')}---\n${configMap('c', 'data:\n  port: 80\n')}`;
    const files = {
      'a.yaml': Buffer.from(text.replaceAll('\n', '\r\n'), 'utf16le'),
      'kustomization.yaml': 'resources: [a.yaml]\nsecretGenerator: [{name: t}]\nconfigMapGenerator:\n- name: Big\n',
    };
    const report = await checkIn(files, { kustomization: '.' }, { ignore: ['no-rules'] });
    expect(report.findings.map((finding) => report.lineOf(finding))).toEqual(['- name: Big', '  port: 80']);
  });
});
