import { ManifestError } from '../../core/errors.js';
import { errorAt, type YamlNode } from '../../yaml/nodes.js';
import { parseDocuments } from '../../yaml/parse.js';
import type { Root } from '../root.js';
import { isEmptyCollection, present } from '../tree.js';
import { kustomization, type KustomizationConfig, UNSUPPORTED } from './shapes.js';

const FILE_NAMES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];
const API_VERSIONS = new Map([
  ['Kustomization', 'kustomize.config.k8s.io/v1beta1'],
  ['Component', 'kustomize.config.k8s.io/v1alpha1'],
]);

/** Reads the kustomization of a folder. */
export function readKustomization(root: Root): KustomizationConfig {
  const { host } = root.context;
  const [name, other] = FILE_NAMES.filter((each) => root.typeOf(each) === 'file');
  const folder = { file: host.display(root.folder) };
  if (name === undefined) throw new ManifestError('this folder has no kustomization.yaml', folder);
  if (other !== undefined) throw new ManifestError(`this folder has both ${name} and ${other}`, folder);

  const path = host.join(root.folder, name);
  const file = host.display(path);
  if (!host.contains(root.folder, host.inspect(path)!.realPath))
    throw new ManifestError('it links to a file outside its folder', { file });
  const document = present(parseDocuments(host.read(path), { file })[0]);
  if (document === undefined) throw new ManifestError('the kustomization is empty', { file });
  return decodeKustomization(document);
}

export function decodeKustomization(node: YamlNode): KustomizationConfig {
  const config = kustomization(node, 'a kustomization', node);
  const expected = API_VERSIONS.get(config.kind.text || 'Kustomization');
  if (expected === undefined) throw errorAt(config.kind.place, 'kind must be Kustomization or Component');
  if (![expected, ''].includes(config.apiVersion.text))
    throw errorAt(config.apiVersion.place, `apiVersion must be ${expected}`);
  for (const field of Object.keys(UNSUPPORTED) as (keyof typeof UNSUPPORTED)[]) {
    const value = config[field];
    if (value !== undefined && !isEmptyCollection(value))
      throw errorAt(value, `keelson does not support "${field}" in a kustomization`);
  }
  return config;
}
