// `keelson check`: reads or builds the input, finds CRDs for it, and checks it. The checker and its schemas are loaded
// by the first call.
import { KeelsonError } from '../../core/errors.js';
import { isJsonObject } from '../../core/json/data.js';
import { checkOptions } from '../../core/options.js';
import type { CheckFilesOptions } from './options.js';
import type { CheckReport } from './report.js';
import type { CheckTarget } from './targets.js';

const OPTIONS = 'schemas against exclude cluster build cwd onWarning signal kubeVersion ignore labelSelector namespace';

/**
 * Checks files, a kustomization, or all the kustomizations of a repository. Unlike `readManifests` and `build`, it does
 * not stop at a malformed file: that is a finding of the rule `input`. It rejects if the target itself is missing.
 *
 * @example
 * const { findings } = await checkFiles({ kustomizationsIn: '.' }, { against: 'origin/main' });
 */
export async function checkFiles(target: CheckTarget, options: CheckFilesOptions = {}): Promise<CheckReport> {
  checkOptions('checkFiles', options, OPTIONS.split(' '));
  const paths = Object.entries(isJsonObject(target) ? target : {}).filter(
    ([name]) => name !== 'recursive' && name !== 'plainManifests',
  );
  const [name = '', value] = paths.length === 1 ? paths[0]! : [];
  const given: unknown[] = [
    name === 'kustomizationsIn' ? [value] : value,
    options.schemas ?? [],
    options.exclude ?? [],
    options.against ?? '',
  ].flat();
  if (
    !['paths', 'kustomization', 'kustomizationsIn'].includes(name) ||
    given.some((each) => typeof each !== 'string') ||
    !Array.isArray(options.exclude ?? [])
  )
    throw new KeelsonError(
      'checkFiles needs { paths }, { kustomization } or { kustomizationsIn }, and strings for schemas, exclude and against',
    );
  const [{ checkArguments }, { withHost }, { checkFilesOn }] = await Promise.all([
    import('../../kustomize/check-arguments.js'),
    import('../../manifests/build.js'),
    import('./check-parts.js'),
  ]);
  const { build = {}, cwd, signal } = options;
  checkArguments('build', '', { ...build, cwd });
  return withHost({ cwd, signal }, (host) => checkFilesOn(host, target, options));
}
