// The generators and transformers that a kustomization's own fields stand for, each under kustomize's name for it.
import { helmChart, type HelmChartConfig, type KustomizationConfig } from './config/shapes.js';
import type { TransformerConfig } from './config/transformer-config.js';
import { generateConfigData } from './generators/config-data.js';
import type { Generator } from './generators/generated.js';
import { inflateChart } from './generators/helm.js';
import type { Root } from './loader/loader.js';
import { ImageIndex } from './transforms/image-index.js';
import { setImage } from './transforms/images.js';
import { addLabels, addPairs } from './transforms/labels-annotations.js';
import { setNamespace } from './transforms/namespace.js';
import { applyLegacyJsonPatch, applyLegacyMergePatches, applyPatch } from './transforms/patches.js';
import { addAffix } from './transforms/prefix-suffix.js';
import { applyReplacements } from './transforms/replacements.js';
import { setReplicas } from './transforms/replicas.js';
import type { Transform } from './transforms/transform.js';

/** `namespace` is the kustomization's, or that of the nearest one around it. A chart that has none takes it. */
export function* generatorsOf(
  kustomization: KustomizationConfig,
  namespace: string,
  root: Root,
): Iterable<[kind: string, Generator]> {
  const { generatorOptions } = kustomization;
  for (const each of kustomization.configMapGenerator)
    yield ['ConfigMapGenerator', generateConfigData('ConfigMap', each, generatorOptions, root)];
  for (const each of kustomization.secretGenerator)
    yield ['SecretGenerator', generateConfigData('Secret', each, generatorOptions, root)];
  for (const chart of chartsOf(kustomization)) {
    yield ['HelmChartInflationGenerator', inflateChart({ ...chart, namespace: chart.namespace || namespace }, root)];
  }
}

/** In kustomize's order, which is fixed whatever the order of the fields. */
export function* transformsOf(
  kustomization: KustomizationConfig,
  config: TransformerConfig,
  root: Root,
): Iterable<[kind: string, Transform | Promise<Transform>]> {
  const {
    patchesStrategicMerge,
    namespace,
    namePrefix,
    nameSuffix,
    labels,
    commonLabels,
    commonAnnotations,
    replacements,
    place,
  } = kustomization;
  if (patchesStrategicMerge.length > 0)
    yield ['PatchStrategicMergeTransformer', applyLegacyMergePatches(patchesStrategicMerge, place, root)];
  for (const patch of kustomization.patches) yield ['PatchTransformer', applyPatch(patch, root)];
  if (namespace.text !== '') {
    yield [
      'NamespaceTransformer',
      setNamespace({ namespace: namespace.text, place: namespace.place, fieldSpecs: config.namespace }),
    ];
  }
  if (namePrefix !== '') yield ['PrefixTransformer', addAffix('prefixes', namePrefix, config.namePrefix)];
  if (nameSuffix !== '') yield ['SuffixTransformer', addAffix('suffixes', nameSuffix, config.nameSuffix)];
  for (const label of labels) yield ['LabelTransformer', addLabels(label, config, root.context)];
  if (labels.length + commonLabels.size > 0)
    yield ['LabelTransformer', addPairs(commonLabels, config.commonLabels, root.context)];
  if (commonAnnotations.size > 0)
    yield ['AnnotationsTransformer', addPairs(commonAnnotations, config.commonAnnotations, root.context)];
  for (const patch of kustomization.patchesJson6902)
    yield ['PatchJson6902Transformer', applyLegacyJsonPatch(patch, root)];
  for (const replica of kustomization.replicas)
    yield ['ReplicaCountTransformer', setReplicas(replica, config.replicas, root.context.names)];
  const images = new ImageIndex(config.images);
  for (const image of [...kustomization.images, ...kustomization.imageTags])
    yield ['ImageTagTransformer', setImage(image, images)];
  if (replacements.length > 0) yield ['ReplacementTransformer', applyReplacements(replacements, root)];
}

function chartsOf({ helmCharts, helmGlobals, helmChartInflationGenerator }: KustomizationConfig): HelmChartConfig[] {
  const older = helmChartInflationGenerator.map((old) => ({
    ...helmChart(undefined, { field: 'a chart', parent: old.place, strict: true }),
    name: old.chartName,
    version: old.chartVersion,
    repo: old.chartRepoUrl,
    releaseName: old.releaseName,
    valuesFile: old.values,
    valuesInline: old.valuesLocal,
    valuesMerge: old.valuesMerge,
    chartHome: old.chartHome || helmGlobals.chartHome,
    configHome: old.helmHome || helmGlobals.configHome,
  }));
  return [...helmCharts.map((chart) => ({ ...helmGlobals, ...chart })), ...older];
}
