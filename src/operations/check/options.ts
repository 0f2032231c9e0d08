import type { CheckOptions } from '../../check/check.js';
import type { Client } from '../../client/client.js';
import type { BuildOptions } from '../../kustomize/options.js';

/** The options of `checkFiles`. */
export interface CheckFilesOptions extends Omit<CheckOptions, 'schemas' | 'against'> {
  /** Files, folders, kustomizations or URLs that hold CRDs. */
  schemas?: readonly string[] | undefined;
  /** A git revision or a folder with an older version of the target, as for `readOlderManifests`. */
  against?: string | undefined;
  /** Patterns for the files and folders that are not searched, such as `vendor` or `test/e2e`. */
  exclude?: readonly string[] | undefined;
  /** Gives the CRDs that no file has, and unless `kubeVersion` is set, the version. Nothing is written to it. */
  cluster?: Client | undefined;
  /** How kustomizations are built. */
  build?: Omit<BuildOptions, 'files' | 'cwd' | 'signal'> | undefined;
  /** Where relative paths start. By default the working directory. */
  cwd?: string | undefined;
  /** Told of what bears on the check and is no finding, such as a path that the older version lacks. */
  onWarning?: ((message: string) => void) | undefined;
  signal?: AbortSignal | undefined;
}
