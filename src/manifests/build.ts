// `build` and `buildYaml` for Node: the engine in `kustomize/`, given the disk, the network and child processes.
import type { Manifests } from '../core/object.js';
import { buildOn, buildYamlOn, type BuildYamlOptions, type BuiltYaml } from '../kustomize/build.js';
import { checkArguments } from '../kustomize/check-arguments.js';
import type { KustomizationInput } from '../kustomize/kustomization-types.js';
import type { BuildHost } from '../kustomize/loader/host.js';
import { memoryHost } from '../kustomize/loader/memory-host.js';
import type { BuildOptions } from '../kustomize/options.js';
import { NodeBuildSystem } from './build-system.js';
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
export async function build(target: string | KustomizationInput, options: BuildOptions = {}): Promise<Manifests> {
  checkArguments('build', target, options);
  return withHost(options, (host) => buildOn(host, target, options));
}

/** Builds as `build` does, and gives the text that `kustomize build` would print. */
export async function buildYaml(
  target: string | KustomizationInput,
  options: BuildYamlOptions = {},
): Promise<BuiltYaml> {
  checkArguments('buildYaml', target, options);
  return withHost(options, (host) => buildYamlOn(host, target, options));
}

/**
 * Runs `work` with a host for the disk, or for the `files` option, and then removes the build's scratch folders.
 * `onScratch` is called before each of those is made.
 */
export async function withHost<Result>(
  { files, cwd, signal }: BuildOptions,
  work: (host: BuildHost) => Promise<Result>,
  onScratch?: () => void,
): Promise<Result> {
  const system = new NodeBuildSystem(signal, onScratch);
  try {
    return await work(files === undefined ? diskHost(cwd ?? '.', system) : memoryHost(files, cwd));
  } finally {
    system.close();
  }
}
