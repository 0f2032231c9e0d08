// A correction is made in the middle of a build, and only the end shows what it has changed. So where that is in doubt,
// the build runs a second time with `bugCompatible`.
import { isManifestError, ManifestError } from '../core/errors.js';
import type { Warning } from '../core/source.js';
import { BuildContext } from './context.js';
import type { Difference } from './differences.js';
import type { KustomizationInput } from './kustomization-types.js';

/** The differences that a later step often erases, as an overlay's `newTag` erases a base's doubled `tagSuffix`. */
const OFTEN_ERASED: ReadonlySet<Difference> = new Set([
  'mergedStringData',
  'builtInMergeKeys',
  'tagSuffix',
  'imageDot',
  'imageDigest',
  'createdEmptyString',
  'namedList',
]);

/**
 * Runs a build. If kustomize's result turns out to be the same, the warnings that say otherwise are dropped. If the
 * build fails where kustomize's does not, the error names the first correction.
 */
export async function confirmingCorrections<Built extends { warnings: Warning[] }>(
  target: string | KustomizationInput,
  context: BuildContext,
  build: (context: BuildContext) => Promise<Built>,
  isSame: (ours: Built, theirs: Built) => boolean,
): Promise<Built> {
  const { corrections } = context;
  let built: Built;
  try {
    built = await build(context);
  } catch (error) {
    const [first] = corrections.keys();
    if (!isManifestError(error) || first === undefined || (await asKustomize(target, context, build)) === undefined)
      throw error;
    const hint = `kustomize would not fail here, since the two builds differ earlier: ${first}`;
    throw new ManifestError(`${error.problem}; ${hint}`, error, { cause: error.cause });
  }
  if (corrections.size === 0 || ![...corrections.values()].every((each) => OFTEN_ERASED.has(each))) return built;
  const theirs = await asKustomize(target, context, build);
  if (theirs !== undefined && isSame(built, theirs))
    built.warnings = built.warnings.filter(({ message }) => !corrections.has(message));
  return built;
}

/**
 * kustomize's result, or `undefined` if its build fails. No program, download or caller's function may run twice, so a
 * build that needs one gives `undefined` too.
 */
async function asKustomize<Built>(
  target: string | KustomizationInput,
  { host, options }: BuildContext,
  build: (context: BuildContext) => Promise<Built>,
): Promise<Built | undefined> {
  if (typeof target !== 'string' && target.transformers?.some((each) => typeof each === 'function')) return undefined;
  const { system: _, ...filesOnly } = host;
  try {
    return await build(new BuildContext(filesOnly, { ...options, bugCompatible: true, history: false }));
  } catch (error) {
    if (isManifestError(error)) return undefined;
    throw error;
  }
}
