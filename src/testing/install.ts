import { mkdirSync, renameSync, rmSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';

import { defaultCacheDir } from '../config/user-folders.js';
import { ConfigError, messageOf } from '../core/errors.js';
import { checkOptions } from '../core/options.js';
import { describeFileError } from '../core/system-error.js';
import { findProgram, pathFolders } from '../files/find-program.js';
import { installWithConda } from './install-conda.js';
import { installFromEnvtest } from './install-envtest.js';
import type { Installation } from './installation.js';
import { type ControlPlanePrograms, findControlPlanePrograms } from './programs.js';
import { startSupervisor } from './supervisor.js';

/** How the control plane's programs are found. */
export interface InstallOptions {
  /** Whether kube-controller-manager is needed too. It can be installed only from conda-forge. */
  controllers?: boolean | readonly string[] | undefined;
  /**
   * Where missing programs are installed. By default `KEELSON_CACHE_DIR`, or else `keelson` in the user's cache folder.
   */
  cacheDir?: string | undefined;
  /**
   * Called with each line about an installation's progress. By default the lines go to standard error; nothing else is
   * ever printed.
   */
  onProgress?: ((message: string) => void) | undefined;
  /** When it aborts, the call rejects with its reason and leaves nothing behind. */
  signal?: AbortSignal | undefined;
}

/**
 * Finds etcd and kube-apiserver in `KUBEBUILDER_ASSETS`, on `PATH` or in the cache, or else installs them in the cache.
 * `startControlPlane` does this itself; call it beforehand to keep a first download out of a test's time limit.
 */
export async function installControlPlane(options: InstallOptions = {}): Promise<ControlPlanePrograms> {
  checkOptions('installControlPlane', options, ['controllers', 'cacheDir', 'onProgress', 'signal']);
  const suffices = (programs: ControlPlanePrograms | undefined): programs is ControlPlanePrograms =>
    programs !== undefined && (!options.controllers || programs.controllerManager !== undefined);
  const assets = process.env['KUBEBUILDER_ASSETS'];
  const given = assets ? (findControlPlanePrograms([assets]) ?? lacking(`KUBEBUILDER_ASSETS (${assets})`)) : undefined;

  const found = [given, findControlPlanePrograms(pathFolders())].find(suffices);
  if (found !== undefined) return found;

  const folder = options.cacheDir ?? defaultCacheDir();
  if (folder === undefined) throw new ConfigError('this user has no home folder to install in; set KEELSON_CACHE_DIR');
  const cacheDir = resolve(folder);
  const target = join(cacheDir, `control-plane-1.34-${process.platform}-${process.arch}`);
  const cached = findControlPlanePrograms([target]);
  if (suffices(cached)) return cached;

  try {
    mkdirSync(cacheDir, { recursive: true });
  } catch (cause) {
    throw new ConfigError(`cannot make the cache folder ${cacheDir}: ${describeFileError(cause)}`, { cause });
  }
  const { signal, onProgress = (message: string): unknown => process.stderr.write(`keelson: ${message}\n`) } = options;
  const supervisor = await startSupervisor(join(cacheDir, 'installing-'));
  try {
    const installation = { supervisor, staging: join(supervisor.folder, 'programs'), report: onProgress, signal };
    await install(installation, Boolean(options.controllers));
    publish(installation.staging, target);
  } catch (cause) {
    signal?.throwIfAborted();
    const names = `etcd${options.controllers ? ', kube-controller-manager' : ''} and kube-apiserver`;
    const advice = 'put them on PATH, or name their folder in KUBEBUILDER_ASSETS';
    throw new ConfigError(`cannot install ${names} (${advice}): ${messageOf(cause)}`, { cause });
  } finally {
    await supervisor.stop();
  }
  onProgress(`installed in ${target}`);
  return findControlPlanePrograms([target]) ?? lacking(target);
}

/**
 * Prefers conda-forge. Falls back on envtest's archives if there is no conda, or if it fails, as for want of a build
 * for this platform.
 */
async function install(installation: Installation, needsControllers: boolean): Promise<void> {
  const conda = findProgram('micromamba', pathFolders()) ?? findProgram('conda', pathFolders());
  if (needsControllers) {
    if (conda === undefined)
      throw new ConfigError("envtest's archives lack the controllers, and there is no micromamba or conda");
    return installWithConda(conda, installation);
  }
  try {
    if (conda !== undefined) return await installWithConda(conda, installation);
  } catch (error) {
    installation.signal?.throwIfAborted();
    installation.report(messageOf(error));
  }
  return installFromEnvtest(installation);
}

/**
 * Moves the programs into the cache by a rename, so that the cache is never half filled, even when several test workers
 * install at once.
 */
function publish(staging: string, target: string): void {
  const { controllerManager } = findControlPlanePrograms([staging]) ?? lacking('what was installed');
  try {
    renameSync(staging, target);
  } catch {
    if (findControlPlanePrograms([target]) === undefined) {
      rmSync(target, { recursive: true, force: true });
      renameSync(staging, target);
    } else if (controllerManager !== undefined) {
      renameSync(controllerManager, join(target, basename(controllerManager)));
    }
  }
}

function lacking(place: string): never {
  throw new ConfigError(`${place} does not hold both etcd and kube-apiserver`);
}
