import { isManifestError } from '../core/errors.js';
import type { Warning } from '../core/source.js';
import type { BuildContext } from './context.js';
import type { Difference } from './differences.js';
import type { Kustomization } from './kustomization-types.js';
import type { BuildHost } from './loader/host.js';
import type { BuildOptions } from './options.js';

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

/** Builds again, and says whether the result is the same. */
type Rebuild = (host: BuildHost, target: string | Kustomization, options: BuildOptions) => Promise<boolean>;

/**
 * The warnings of a finished build, without those about kustomize if kustomize's result turns out to be the same. To
 * learn that, it builds a second time with `bugCompatible`. No program, download or caller's function runs twice, so a
 * build that needs one keeps its warnings.
 */
export async function confirmedWarnings(
  target: string | Kustomization,
  { host, options, corrections, warnings }: BuildContext,
  givesSameResult: Rebuild,
): Promise<Warning[]> {
  if (corrections.size === 0 || ![...corrections.values()].every((each) => OFTEN_ERASED.has(each))) return warnings;
  if (typeof target !== 'string' && target.transformers?.some((each) => typeof each === 'function')) return warnings;
  const { system: _, ...filesOnly } = host;
  try {
    const isSame = await givesSameResult(filesOnly, target, { ...options, bugCompatible: true, history: false });
    return isSame ? warnings.filter(({ message }) => !corrections.has(message)) : warnings;
  } catch (error) {
    if (isManifestError(error)) return warnings;
    throw error;
  }
}
