// The generators and transformers that a configuration with `apiVersion: builtin` can name.
import { errorAt, type MappingNode } from '../../yaml/nodes.js';
import {
  type Fields,
  flag,
  integer,
  listOf,
  located,
  mapOf,
  oneOf,
  optional,
  record,
  type Shape,
  text,
} from '../config/decode.js';
import {
  fieldSpec,
  GENERATOR,
  HELM_CHART,
  HELM_GLOBALS,
  image,
  PATCH,
  replacement,
  replica,
  selector,
} from '../config/shapes.js';
import { generateConfigData } from '../generators/config-data.js';
import type { Generator } from '../generators/generated.js';
import { inflateChart } from '../generators/helm.js';
import type { Root } from '../loader/loader.js';
import { Resource } from '../resource/resource.js';
import { fromData } from '../resource/tree.js';
import { ImageIndex } from '../transforms/image-index.js';
import { setImage } from '../transforms/images.js';
import { addPairs } from '../transforms/labels-annotations.js';
import { addNameHashes } from '../transforms/name-hash.js';
import { setNamespace } from '../transforms/namespace.js';
import { applyLegacyJsonPatch, applyLegacyMergePatches, applyPatch } from '../transforms/patches.js';
import { addAffix } from '../transforms/prefix-suffix.js';
import { applyReplacements } from '../transforms/replacements.js';
import { setReplicas } from '../transforms/replicas.js';
import type { Transform } from '../transforms/transform.js';
import { addValue } from '../transforms/value-add.js';

type Plugin<Step> = (config: MappingNode, root: Root) => Step | Promise<Step>;

function plugin<Of extends Shape, Step>(
  shape: Of,
  make: (fields: Fields<Of>, root: Root) => Step | Promise<Step>,
): Plugin<Step> {
  return (config, root) =>
    make(record(shape)(config, { field: 'a configuration', parent: config, strict: false }), root);
}

const fieldSpecs = listOf(fieldSpec);
const metadata = record({ name: text, namespace: text });

function affixes(...sides: ('prefix' | 'suffix')[]): Plugin<Transform> {
  return plugin({ prefix: text, suffix: text, fieldSpecs: optional(fieldSpecs) }, (config) => {
    if (config.fieldSpecs === undefined) throw errorAt(config.place, 'this transformer needs fieldSpecs');
    const transforms = sides.map((side) => addAffix(`${side}es`, config[side], config.fieldSpecs!));
    return async (resources) => {
      for (const transform of transforms) await transform(resources);
    };
  });
}

const NAMESPACE = {
  metadata,
  fieldSpecs,
  unsetOnly: flag,
  setRoleBindingSubjects: oneOf('defaultOnly', 'allServiceAccounts', 'none'),
};
const valueTarget = record({ selector: optional(selector), fieldPath: text, filePathPosition: integer });

export const TRANSFORMERS: Record<string, Plugin<Transform>> = {
  AnnotationsTransformer: plugin({ annotations: mapOf(located), fieldSpecs }, (config, root) =>
    addPairs(config.annotations, config.fieldSpecs, root.context),
  ),
  HashTransformer: (_, root) => addNameHashes(root.context),
  ImageTagTransformer: plugin({ imageTag: image, fieldSpecs }, (config) =>
    setImage(config.imageTag, new ImageIndex(config.fieldSpecs)),
  ),
  LabelTransformer: plugin({ labels: mapOf(located), fieldSpecs }, (config, root) =>
    addPairs(config.labels, config.fieldSpecs, root.context),
  ),
  NamespaceTransformer: plugin(NAMESPACE, (config): Transform => {
    const { namespace } = config.metadata;
    return namespace === ''
      ? () => {}
      : setNamespace({ ...config, namespace, subjects: config.setRoleBindingSubjects });
  }),
  PatchJson6902Transformer: plugin({ ...PATCH, jsonOp: located }, (config, root) =>
    applyLegacyJsonPatch({ ...config, patch: config.jsonOp }, root),
  ),
  PatchStrategicMergeTransformer: plugin(
    { paths: listOf(located), patches: located },
    ({ paths, patches, place }, root) =>
      applyLegacyMergePatches(patches.text === '' ? paths : [...paths, patches], place, root),
  ),
  PatchTransformer: plugin(PATCH, applyPatch),
  PrefixSuffixTransformer: affixes('prefix', 'suffix'),
  PrefixTransformer: affixes('prefix'),
  ReplacementTransformer: plugin({ replacements: listOf(replacement) }, (config, root) =>
    applyReplacements(config.replacements, root),
  ),
  ReplicaCountTransformer: plugin({ replica, fieldSpecs }, (config, root) =>
    setReplicas(config.replica, config.fieldSpecs, root.context.names),
  ),
  SuffixTransformer: affixes('suffix'),
  ValueAddTransformer: plugin(
    { value: text, targetFilePath: located, targets: listOf(valueTarget) },
    async (config, root) => {
      const [file] =
        config.targetFilePath.text === '' ? [] : await root.readDocuments(config.targetFilePath, 'kubectl');
      const { targets } =
        file === undefined
          ? config
          : record({ targets: listOf(valueTarget) })(file, { field: 'targets', parent: file, strict: false });
      return addValue(config.value || root.folder.split(/[/\\]/).at(-1)!, targets, config.place);
    },
  ),
};

function configData(kind: 'ConfigMap' | 'Secret'): Plugin<Generator> {
  return plugin({ ...GENERATOR, type: text, metadata }, (config, root) => {
    const named = {
      name: config.name || config.metadata.name,
      namespace: config.namespace || config.metadata.namespace,
    };
    return generateConfigData(kind, { ...config, ...named }, undefined, root);
  });
}

const IAM_POLICY = {
  cloud: oneOf('gke'),
  kubernetesService: metadata,
  serviceAccount: record({ name: text, projectId: text }),
};

export const GENERATORS: Record<string, Plugin<Generator>> = {
  ConfigMapGenerator: configData('ConfigMap'),
  HelmChartInflationGenerator: plugin({ ...HELM_CHART, ...HELM_GLOBALS }, inflateChart),
  IAMPolicyGenerator: plugin(
    IAM_POLICY,
    ({ kubernetesService: { name, namespace }, serviceAccount, place }, root): Generator => {
      const annotations = {
        'iam.gke.io/gcp-service-account': `${serviceAccount.name}@${serviceAccount.projectId}.iam.gserviceaccount.com`,
      };
      const account = {
        apiVersion: 'v1',
        kind: 'ServiceAccount',
        metadata: { name, annotations, ...(namespace === '' ? {} : { namespace }) },
      };
      return () => [{ resource: new Resource(fromData(account, place) as MappingNode, root.context), behavior: '' }];
    },
  ),
  SecretGenerator: configData('Secret'),
};
