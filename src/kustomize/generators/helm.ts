// kustomize's `HelmChartInflationGenerator`, which runs `helm template`.
import { errorAt, locate, type YamlNode } from '../../yaml/nodes.js';
import { parseDocuments, toData } from '../../yaml/parse.js';
import { writeDocuments } from '../../yaml/stringify.js';
import type { HelmChartConfig } from '../config/shapes.js';
import type { BuildSystem } from '../loader/host.js';
import type { Loader } from '../loader/loader.js';
import { toResources } from '../loader/read-resources.js';
import { StrategicMerger } from '../merge/strategic-merge.js';
import type { HelmOptions } from '../options.js';
import { decodedData } from '../resource/round-trip.js';
import { fromData, isEmptyCollection, present, tagOf } from '../resource/tree.js';
import type { Generator } from './generator.js';
import { checkNameTemplate, helmEnvironment } from './helm-confinement.js';

/**
 * The generator for one item of `helmCharts`. The kustomization's values reach helm only as `--flag=value` or after
 * `--`, so none of them can be read as an option.
 */
export function inflateChart(chart: HelmChartConfig, loader: Loader): Generator {
  const { context } = loader;
  const { name, place } = chart;
  if (!context.options.helm) throw errorAt(place, 'a chart runs helm, which needs --enable-helm');
  if (name === '') throw errorAt(place, 'a chart needs a name');
  if (!['', 'override', 'merge', 'replace'].includes(chart.valuesMerge))
    throw errorAt(place, 'valuesMerge must be override, merge or replace');
  checkNameTemplate(chart);
  const options = context.options.helm === true ? {} : context.options.helm;

  return async () => {
    const scratch = await context.withSystem(place, 'run helm', (system) => system.scratchFolder());
    const env = await helmEnvironment(chart, loader, scratch);
    const helm = (doing: string, args: string[]): Promise<Uint8Array> =>
      context.withSystem(place, `${doing} the chart ${name}`, (system) =>
        system.run(options.command ?? 'helm', args, { env, cwd: scratch }),
      );

    const folder = await findChart(chart, loader, scratch, helm);
    const valuesFiles = [
      context.host.join(scratch, 'values.yaml'),
      ...chart.additionalValuesFiles.map((path) => loader.locate(path, 'file')),
    ];
    const system: BuildSystem = context.host.system!;
    system.write(valuesFiles[0]!, await valuesOf(chart, folder, loader));
    // helm splits `--values` at commas, so each file is copied to a name that has none.
    const copies = valuesFiles.map((path, index) => {
      const copy = `values-${index}.yaml`;
      system.write(context.host.join(scratch, copy), context.host.read(path));
      return copy;
    });

    const output = await helm('render', templateArguments(chart, folder, copies, options));
    return toResources(
      loader.parse({ file: `the chart ${name}`, content: output, origin: { is: 'output', entry: place } }, 'kustomize'),
      context,
    ).map((resource) => {
      resource.release = { place, namespace: chart.namespace || 'default' };
      resource.stringifyAnnotations();
      return { resource, behavior: '' };
    });
  };
}

/**
 * Gives the chart's folder. A chart that is not under `chartHome` is pulled into the scratch folder, so a build never
 * writes beside its input.
 */
async function findChart(
  chart: HelmChartConfig,
  loader: Loader,
  scratch: string,
  helm: (doing: string, args: string[]) => Promise<unknown>,
): Promise<string> {
  const { name, version, repo, place } = chart;
  const { host } = loader.context;
  const local = [
    chart.chartHome || 'charts',
    ...(version !== '' && repo !== '' ? [`${name}-${version}`] : []),
    name,
  ].join('/');
  if (loader.typeOf(local) === 'folder') {
    const folder = loader.locate({ text: local, place }, 'folder');
    // helm follows symbolic links, and a template can print any file of its chart. So every link must pass the loader's
    // restriction too.
    const reached = new Set([folder]);
    for (const each of reached) {
      for (const link of host.system!.linksIn(each)) {
        const target = host.inspect(link);
        if (target !== undefined) loader.locate({ text: link, place }, target.type);
        if (target?.type === 'folder') reached.add(target.realPath);
      }
    }
    return folder;
  }
  if (repo === '')
    throw errorAt(
      place,
      `there is no chart at ${loader.display(host.join(loader.folder, local))}, and no "repo" to pull it from`,
    );
  if (!/^(?:https?|oci):\/\//.test(repo) || /^\.|\/\.|\\/.test(name))
    throw errorAt(place, '"repo" must be an http, https or oci URL, and "name" a chart in it');

  const source = repo.startsWith('oci://')
    ? ['--', `${repo.replace(/\/$/, '')}/${name}`]
    : [`--repo=${repo}`, '--', name];
  await helm('pull', ['pull', '--untar', '--untardir=pulled', ...flags({ version, devel: chart.devel }), ...source]);
  return host.join(scratch, `pulled/${name.slice(name.lastIndexOf('/') + 1)}`);
}

/**
 * The values to give helm: `valuesFile`, or else the chart's own values.yaml, combined with `valuesInline` as
 * `valuesMerge` says.
 */
async function valuesOf(
  { valuesFile, valuesInline, valuesMerge, place }: HelmChartConfig,
  folder: string,
  loader: Loader,
): Promise<Uint8Array | string> {
  const { host } = loader.context;
  const inline =
    valuesInline === undefined || isEmptyCollection(valuesInline) ? undefined : toData(valuesInline, 'kubectl');
  if (inline !== undefined && valuesMerge === 'replace') return writeDocuments([inline]);

  const own = host.join(folder, 'values.yaml');
  const file =
    valuesFile === ''
      ? { file: loader.display(own), content: host.inspect(own) ? host.read(own) : '' }
      : await loader.readFile({ text: valuesFile, place });
  if (inline === undefined) return file.content;
  const { context } = loader;
  const [values] = parseDocuments(file.content, {
    file: file.file,
    dialect: 'kustomize',
    onWarning: (warning) => context.addWarning(warning),
    // kustomize reads every top-level key of a values file as a string.
    allow: (leniency, at) => (leniency === 'nonStringKey' && locate(at).column === 1) || context.corrects(leniency, at),
  });
  const sources = [present(values), fromData(inline, place)].map((source) => source && withTypesFixed(source));
  const [under, over] = valuesMerge === 'merge' ? sources.reverse() : sources;
  return writeDocuments([decodedData(new StrategicMerger(context, place).merge(under, over)!, context)]);
}

/**
 * Tags each scalar with its current type. A strategic merge gives a new value the old value's quotes, and without the
 * tag a Helm value of `1` would become the string "1", as an object's field does.
 */
function withTypesFixed(node: YamlNode): YamlNode {
  if (node.type === 'scalar') node.tag = tagOf(node);
  else (node.type === 'sequence' ? node.items : node.entries).forEach(withTypesFixed);
  return node;
}

function templateArguments(
  chart: HelmChartConfig,
  folder: string,
  valuesFiles: string[],
  options: HelmOptions,
): string[] {
  const { releaseName } = chart;
  return [
    'template',
    ...flags({
      'generate-name': releaseName === '',
      namespace: chart.namespace,
      'name-template': chart.nameTemplate,
      'kube-version': chart.kubeVersion || (options.kubeVersion ?? ''),
      'include-crds': chart.includeCRDs,
      'skip-tests': chart.skipTests,
      'no-hooks': chart.skipHooks,
      debug: options.debug === true || chart.debug,
      devel: chart.devel,
    }),
    ...valuesFiles.map((file) => `--values=${file}`),
    ...(chart.apiVersions.length > 0 ? chart.apiVersions : (options.apiVersions ?? [])).map(
      (apiVersion) => `--api-versions=${apiVersion}`,
    ),
    '--',
    ...(releaseName === '' ? [folder] : [releaseName, folder]),
  ];
}

function flags(values: Record<string, string | boolean>): string[] {
  return Object.entries(values).flatMap(([name, value]) =>
    value === true ? [`--${name}`] : value ? [`--${name}=${value}`] : [],
  );
}
