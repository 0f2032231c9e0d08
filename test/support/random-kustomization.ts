// Random kustomizations: a base, a component and an overlay. The makers of their parts are in `random/`.
import fc from 'fast-check';

import { choicesFrom } from './random/choices.js';
import { randomFieldSpecs, randomOpenApi } from './random/configuration.js';
import { NAMES, objectMaker } from './random/objects.js';
import { documents, quoted } from './random/render.js';
import { stepMaker } from './random/steps.js';

/** Makes one set of files. */
function generate(choices) {
  const { pick, chance, maybe, some, pairs, text } = choices;
  const { types, object } = objectMaker(choices);
  const namespace = maybe(() => 'n1', 4);
  const all = [
    ...new Map(
      some(() => ({ type: pick([...types, 't.example/v1 Widget']), name: pick(NAMES), namespace }), 6).map((id) => [
        id.type + id.name,
        id,
      ]),
    ).values(),
  ];
  const ids = [{ type: 'apps/v1 Deployment', name: 'main', namespace }, ...all];
  const transformers = stepMaker(choices, object, ids);
  const generator = (behavior, name = 'g') => ({
    name,
    namespace,
    behavior,
    literals: Object.entries(pairs(() => pick(['1', 'x', '"q"', 'a=b', '', 'é<', 'z'.repeat(60), 'a\nb']))).map(
      (pair) => quoted(pair.join('=').replace(/^"(\w+)"/, '$1')),
    ),
    files: maybe(() => ['file.txt'], 4),
    envs: maybe(() => ['vars.env'], 4),
    options: maybe(() => ({ disableNameSuffixHash: maybe(() => 'true'), labels: maybe(() => pairs(text)) }), 4),
  });

  const files = {};
  /** The fields of one layer that every layer may have. It adds the files that they name. */
  const fieldsIn = (folder) => {
    const file = (name, content) => {
      files[`${folder}/${name}`] = content;
      return name;
    };
    return {
      configurations: maybe(
        () => ['specs.yaml', 'more.yaml'].slice(pick([0, 1, 1])).map((name) => file(name, randomFieldSpecs(choices))),
        5,
      ),
      openapi: maybe(
        () => (chance(8) ? { version: 'v1.21.2' } : { path: file('schema.json', randomOpenApi(choices)) }),
        5,
      ),
      ...transformers(),
    };
  };

  const objects = ids.map((id) => object(id, false));
  Object.assign(objects[0], { number: pick(['5', '1000000', '"7"']), real: pick(['1.50', 'true', 'yes']) });
  const generates = chance(2);
  if (chance(20))
    objects.push({
      apiVersion: 't.example/v1',
      kind: 'AllowList',
      metadata: { name: 'a' },
      items: pick([[], '', ['x']]),
    });
  const secret = all.find(({ type }) => type === 'v1 Secret');
  Object.assign(files, {
    'base/all.yaml': documents(
      chance(8) ? [{ apiVersion: 'v1', kind: pick(['List', 'ThingList']), items: objects }] : objects,
    ),
    'base/kustomization.yaml': documents([
      {
        resources: ['all.yaml'],
        ...(generates && { configMapGenerator: [generator()], secretGenerator: [generator()] }),
        vars: maybe(
          () => [
            {
              name: 'V',
              objref: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'main' },
              fieldref: maybe(() => ({ fieldPath: pick(['number', 'real']) })),
            },
          ],
          6,
        ),
        ...fieldsIn('base'),
      },
    ]),
    'part/kustomization.yaml': documents([
      { apiVersion: 'kustomize.config.k8s.io/v1alpha1', kind: 'Component', ...fieldsIn('part') },
    ]),
    'top/kustomization.yaml': documents([
      {
        resources: ['../base'],
        components: maybe(() => ['../part'], 2),
        ...(generates &&
          chance(2) && { [pick(['configMapGenerator', 'secretGenerator'])]: [generator(pick(['merge', 'replace']))] }),
        ...(secret && chance(2) && { secretGenerator: [generator('merge', secret.name)] }),
        ...fieldsIn('top'),
        sortOptions: maybe(() => ({ order: 'fifo' }), 6),
        buildMetadata: maybe(() => [pick(['originAnnotations', 'transformerAnnotations'])], 10),
      },
    ]),
  });
  for (const folder of ['base', 'top']) {
    files[`${folder}/file.txt`] = pick(['one\ntwo\n', 'no end', ' lead\r\n', '\ttab \n', '\n\nlate\n\n']);
    files[`${folder}/vars.env`] = '# note\n  E="q" # not a note\r\nBARE\n';
  }
  return files;
}

/** The files of a build whose root is `top`. */
export const randomKustomization = fc
  .noBias(fc.infiniteStream(fc.noBias(fc.nat())))
  .map((numbers) => generate(choicesFrom((bound) => numbers.next().value % bound)));
