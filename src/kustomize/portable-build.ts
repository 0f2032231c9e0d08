// `build` and `buildYaml` for a browser, which has no disk and runs no programs. Node's are in `manifests/build.ts`.
import { KeelsonError } from '../core/errors.js';
import type { Manifests } from '../core/object.js';
import { buildOn, buildYamlOn, type BuildYamlOptions, type BuiltYaml } from './build.js';
import { checkArguments } from './check-arguments.js';
import type { KustomizationInput } from './kustomization-types.js';
import type { BuildHost } from './loader/host.js';
import { memoryHost } from './loader/memory-host.js';
import type { BuildOptions } from './options.js';

/** Builds a kustomization from the `files` option, and gives its objects. */
export async function build(target: string | KustomizationInput, options: BuildOptions = {}): Promise<Manifests> {
  checkArguments('build', target, options);
  return buildOn(hostFor(options), target, options);
}

/** Builds as `build` does, and gives the text that `kustomize build` would print. */
export async function buildYaml(
  target: string | KustomizationInput,
  options: BuildYamlOptions = {},
): Promise<BuiltYaml> {
  checkArguments('buildYaml', target, options);
  return buildYamlOn(hostFor(options), target, options);
}

function hostFor({ files, cwd }: BuildOptions): BuildHost {
  if (files === undefined) throw new KeelsonError('there is no disk here, so a build needs the "files" option');
  return memoryHost(files, cwd);
}
