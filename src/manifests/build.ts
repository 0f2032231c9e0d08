import type { Manifests } from '../core/object.js';
import { buildOn, type BuildOptions } from '../kustomize/build.js';
import type { Kustomization } from '../kustomize/kustomization-types.js';
import { memoryHost } from '../kustomize/memory-host.js';
import { diskHost } from './disk-host.js';

/**
 * Builds a kustomization, as `kustomize build` does: the one in a folder, or one given as data. The result can go
 * straight to `apply`, and `stringifyAll(objects)` gives kustomize's text. A fault is a `ManifestError`.
 *
 * @example
 * await build('overlays/prod');
 * await build({ resources: ['base'], namespace: 'pr-7' }, { cwd });
 * await build('app', { files: { 'app/kustomization.yaml': '…' } });
 */
export async function build(target: string | Kustomization, options: BuildOptions = {}): Promise<Manifests> {
  return buildOn(options.files === undefined ? diskHost(options.cwd) : memoryHost(options.files, options.cwd), target);
}
