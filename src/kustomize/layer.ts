import { errorAt } from '../yaml/nodes.js';
import { readKustomization } from './config/read-kustomization.js';
import type { KustomizationConfig } from './config/shapes.js';
import {
  decodeConfiguration,
  DEFAULT_CONFIG,
  mergeConfigs,
  type TransformerConfig,
} from './config/transformer-config.js';
import { toResources } from './read-resources.js';
import { checkDistinct, type Resource } from './resource.js';
import type { Root } from './root.js';
import { addAffix } from './transforms/affix.js';
import { setNamespace } from './transforms/namespace.js';
import { addLabels, addPairs } from './transforms/pairs.js';
import { applyLegacyPatch, applyPatch } from './transforms/patches.js';
import { applyReplacements } from './transforms/replacements.js';
import type { Transform } from './transforms/transform.js';

/** What a kustomization hands to the one that includes it. */
export interface Layer {
  resources: Resource[];
  config: TransformerConfig;
}

/** Gathers a kustomization's resources, and runs its transformers over them. */
export async function buildLayer(kustomization: KustomizationConfig, root: Root): Promise<Layer> {
  const layer: Layer = { resources: [], config: DEFAULT_CONFIG };
  for (const path of [...kustomization.resources, ...kustomization.bases]) {
    let added: Resource[];
    if (root.typeOf(path.text) === 'folder') {
      const inner = root.enter(path);
      const base = readKustomization(inner);
      if (base.kind.text === 'Component')
        throw errorAt(path.place, `${path.text} is a Component, so it belongs under "components"`);
      const { resources, config } = await buildLayer(base, inner);
      layer.config = mergeConfigs(layer.config, config, path.place);
      added = resources;
    } else {
      added = toResources(root.readDocuments(path, 'kustomize'), root.context);
    }
    for (const resource of added) layer.resources.push(resource);
  }
  checkDistinct(layer.resources);

  for (const path of kustomization.configurations) {
    const added = decodeConfiguration(root.readDocuments(path, 'kubectl')[0], path.place);
    layer.config = mergeConfigs(layer.config, added, path.place);
  }
  for (const transform of transformsOf(kustomization, layer.config, root)) await transform(layer.resources);
  return layer;
}

/** In kustomize's order, which is fixed whatever the order of the fields. */
function* transformsOf(
  kustomization: KustomizationConfig,
  config: TransformerConfig,
  root: Root,
): Generator<Transform> {
  const { namespace, namePrefix, nameSuffix } = kustomization;
  for (const patch of kustomization.patchesStrategicMerge) yield applyLegacyPatch(patch, root);
  for (const patch of kustomization.patches) yield applyPatch(patch, root);
  if (namespace.text !== '')
    yield setNamespace({ namespace: namespace.text, place: namespace.place, fieldSpecs: config.namespace });
  if (namePrefix !== '') yield addAffix('prefixes', namePrefix, config.namePrefix);
  if (nameSuffix !== '') yield addAffix('suffixes', nameSuffix, config.nameSuffix);
  for (const label of kustomization.labels) yield addLabels(label, config);
  yield addPairs(kustomization.commonLabels, config.commonLabels);
  yield addPairs(kustomization.commonAnnotations, config.commonAnnotations);
  yield applyReplacements(kustomization.replacements, root);
}
