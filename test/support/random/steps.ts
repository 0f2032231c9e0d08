import { block, quoted } from './render.js';

const ADDED = ['/extra', '/metadata/annotations/k', '/metadata/extra', '/box/none/k', '/box/one/k', '/box/made'];
const SOURCES = [
  ...'metadata.name spec.template.spec.containers.0.name number real'.split(' '),
  ...'box.blank box.blank box.word box.items.0.v'.split(' '),
];
const TARGETS = [
  ...'metadata.labels.k metadata.annotations.k data.k spec.k made.[name=n].v made2.0'.split(' '),
  ...'box.none.k box.none.l box.one.l box.blank box.word box.items.[name=n].w box.items.*.v box.nothing.0'.split(' '),
  ...'box.file.in.k box.file.l spec.template.spec.nodeSelector.k'.split(' '),
];

/** Gives `transformers`, which makes a kustomization's transformer fields for objects with these ids. */
export function stepMaker({ pick, chance, maybe, some, scalar, pairs, text }, object, ids) {
  const target = ({ type, name }) => ({ kind: type.split(' ')[1], name: maybe(() => name) });
  const value = () => (chance(3) ? pick(['{}', '[]', '""', '{k: {}}', { k: '""' }]) : scalar());
  const OPERATIONS = [
    () => [{ op: pick(['add', 'add', 'replace']), path: pick(ADDED), value: value() }],
    () => [{ op: pick(['add', 'add', 'replace']), path: pick(ADDED), value: value() }],
    () => [{ op: 'add', path: pick(['/box/nothing/-', '/box/nothing/0']), value: value() }],
    () => [{ op: 'replace', path: pick(['/box/none', '/box/one']), value: pick(['{}', pairs(scalar)]) }],
    () => [{ op: 'copy', from: pick(['/box/none', '/box/blank', '/box/items', '/box/one']), path: '/box/made' }],
    () => {
      const path = pick(['/box/none/k', '/box/one/k', '/box/nothing/0']);
      const taking = chance(2) ? { op: 'remove', path } : { op: 'move', from: path, path: '/box/made' };
      return [{ op: 'add', path, value: value() }, taking];
    },
  ];
  const operations = () => block(some(() => pick(OPERATIONS)(), 3).flat());
  const patch = () => {
    const id = chance(2) ? ids[0] : pick(ids);
    // This one may reach a generated object too.
    if (chance(10))
      return { target: { kind: 'ConfigMap' }, patch: block(object({ type: 'v1 ConfigMap', name: 'g' }, true)) };
    if (chance(3)) return { target: target(id), patch: operations() };
    return { target: maybe(() => target(id)), patch: block(object(id, true)) };
  };

  const source = (fieldPath, options) => ({ kind: 'Deployment', name: 'main', fieldPath, options });
  const copyOfScalar = () => ({
    ...(chance(8)
      ? { sourceValue: text() }
      : { source: chance(8) ? source('box.word', { delimiter: "'-'", index: '1' }) : source(pick(SOURCES)) }),
    targets: some(() => ({
      select: target(pick(ids)),
      fieldPaths: some(() => quoted(pick(TARGETS))),
      options: { create: 'true', delimiter: maybe(() => "'-'", 4), index: maybe(() => pick(['-1', '0', '3']), 4) },
    })),
  });
  const copyOfCollection = () => {
    const [from, to] = pick([
      ['box.one', 'box.none'],
      ['box.one', 'box.copy'],
      ['box.items', 'box.nothing'],
    ]);
    return {
      source: source(from),
      targets: [{ select: target(pick(ids)), fieldPaths: [to], options: { create: 'true' } }],
    };
  };
  const replacements = () => some(() => (chance(6) ? copyOfCollection() : copyOfScalar()), 3);

  const image = () => ({
    name: pick(['app', 'app', 'reg:5000/app', 'a.p', 'a.*']),
    newName: maybe(() => pick(['new', 'app:2']), 3),
    newTag: maybe(() => '"2"', 3),
    tagSuffix: maybe(() => '-t', 3),
    digest: maybe(() => 'sha256:cd', 4),
  });
  const PLUGINS = {
    PatchTransformer: patch,
    ReplacementTransformer: () => ({ replacements: replacements() }),
    ImageTagTransformer: () => ({
      imageTag: image(),
      fieldSpecs: maybe(() => [{ path: 'spec/template/spec/containers/image' }]),
    }),
  };
  const plugin = (kind) => block({ apiVersion: 'builtin', kind, metadata: { name: 'p' }, ...PLUGINS[kind]() });

  return () => ({
    namespace: maybe(() => pick(['n1', 'n2']), 3),
    namePrefix: maybe(() => 'p-', 3),
    nameSuffix: maybe(() => '-s', 4),
    labels: maybe(
      () => [
        {
          pairs: pairs(text),
          includeSelectors: maybe(() => 'true'),
          includeTemplates: maybe(() => 'true'),
          fields: maybe(() => [{ kind: 'Widget', path: pick(['box/none', 'metadata/labels']), create: 'true' }], 5),
        },
      ],
      4,
    ),
    commonAnnotations: maybe(() => pairs(text), 4),
    patches: maybe(() => some(patch, 3)),
    patchesStrategicMerge: maybe(() => [block(object(pick(ids), true))], 6),
    patchesJson6902: maybe(() => [{ target: { kind: 'Deployment', name: 'main' }, patch: operations() }], 8),
    images: maybe(() => some(image), 4),
    replicas: maybe(() => [{ name: 'main', count: '3' }], 5),
    replacements: maybe(replacements, 3),
    transformers: maybe(() => [plugin(pick(Object.keys(PLUGINS)))], 8),
  });
}
