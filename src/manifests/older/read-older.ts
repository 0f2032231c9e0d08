// What `--against` names: an older version of an input, in a git revision, a folder or a file.
import { existsSync, readdirSync } from 'node:fs';
import { isAbsolute, join, resolve } from 'node:path';

import { isKeelsonError, KeelsonError } from '../../core/errors.js';
import { isJsonObject } from '../../core/json/data.js';
import type { Manifests } from '../../core/object.js';
import { warningAt } from '../../core/source.js';
import { checkArguments } from '../../kustomize/check-arguments.js';
import type { BuildHost } from '../../kustomize/loader/host.js';
import type { BuildOptions } from '../../kustomize/options.js';
import { accessing, isFolder } from '../read-file.js';
import { readManifests } from '../read-manifests.js';
import { type ManifestInput, OpenRevision, pathsOf, repositoryOf, type Revision } from './read-revision.js';

/** The options of `readOlderManifests`: those of `build`, except `files`. Give it the same as the newer build. */
export type ReadOlderOptions = Omit<BuildOptions, 'files'>;

/**
 * Reads an older version of an input. If `against` is a git revision, the input's own paths are read there, and the
 * checkout is left alone. If it is a folder, the kustomization there is built, or else its manifests are read. The
 * result's warnings are only those that bear on a comparison, such as for a path that the revision lacks.
 *
 * @example
 * const older = await readOlderManifests('origin/main', { kustomization: 'overlays/prod' });
 * await readOlderManifests('v1.2.0', { paths: ['k8s/'], recursive: true });
 */
export async function readOlderManifests(
  against: string,
  input: ManifestInput,
  options: ReadOlderOptions = {},
): Promise<Manifests> {
  const paths: unknown[] = isJsonObject(input) ? pathsOf(input) : [];
  if (paths.length === 0 || [against, ...paths].some((each) => typeof each !== 'string'))
    throw new KeelsonError('readOlderManifests needs a revision or a folder, and then { kustomization } or { paths }');
  checkArguments('readOlderManifests', against, options);
  if ((options as BuildOptions).files !== undefined) throw new KeelsonError('readOlderManifests has no option "files"');
  const { withHost } = await import('../build.js');
  return withHost(options, (host) => readOlderOn(host, against, input, options));
}

/** As `readOlderManifests`, on a host for the disk. */
export async function readOlderOn(
  host: BuildHost,
  against: string,
  input: ManifestInput,
  options: BuildOptions,
): Promise<Manifests> {
  options.signal?.throwIfAborted();
  const revision = openRevision(against, input, host);
  return revision === undefined ? readFolder(against, input, host, options) : revision.read(input, options);
}

/** The kustomizations that an older version of a folder held, each by its path in that folder, with its build. */
export async function findOlderKustomizations(
  host: BuildHost,
  against: string,
  folder: string,
  options: BuildOptions,
): Promise<Map<string, () => Promise<Manifests>>> {
  const input = { kustomization: folder };
  const revision = openRevision(against, input, host);
  const { kustomizationsOn } = await import('../find-kustomizations.js');
  const paths = revision === undefined ? kustomizationsOn(host, against) : await revision.kustomizationsIn(folder);
  const build = (path: string): Promise<Manifests> =>
    revision?.read({ kustomization: join(folder, path) }, options) ??
    readFolder(join(against, path), input, host, options);
  return new Map(paths.map((path) => [path, () => build(path)]));
}

/** Gives `undefined` if `against` is a path on the disk, and throws if it is neither that nor a revision, or is both. */
function openRevision(against: string, input: ManifestInput, host: BuildHost): OpenRevision | undefined {
  if (against === '') throw new KeelsonError('the name of the revision or folder to compare with is empty');
  const isOnDisk = existsSync(resolve(host.cwd, against));
  const revision = findRevision(against, input, host);
  if (typeof revision === 'string') {
    if (isOnDisk) return undefined;
    throw new KeelsonError(`${against} is neither a folder nor a git revision${revision}`);
  }
  if (isOnDisk)
    throw new KeelsonError(`${against} is both a path and a git revision; write ./${against} or ${against}~0`);
  return new OpenRevision(revision, host);
}

/** Gives the revision of that name, or else what a message should add about why there is none. */
function findRevision(name: string, input: ManifestInput, host: BuildHost): Revision | string {
  if (name.startsWith('.') || isAbsolute(name)) return '';
  try {
    const repository = repositoryOf(input, host);
    const commit = repository.findCommit(name);
    if (commit !== undefined) return { name, repository, commit };
    return repository.isShallow() ? '; this clone is shallow, so fetch the revision first' : '';
  } catch (error) {
    if (!isKeelsonError(error)) throw error;
    return `; ${error.message}`;
  }
}

async function readFolder(
  path: string,
  input: ManifestInput,
  host: BuildHost,
  options: BuildOptions,
): Promise<Manifests> {
  const folder = resolve(host.cwd, path);
  if (isFolder(folder) && accessing(path, () => readdirSync(folder)).length === 0) {
    const warning = warningAt('this folder is empty, so all objects count as new', { file: path });
    return { objects: [], sources: [], warnings: [warning] };
  }
  const [{ FILE_NAMES }, { buildOn }] = await Promise.all([
    import('../../kustomize/config/read-kustomization.js'),
    import('../../kustomize/build.js'),
  ]);
  const manifests = await (FILE_NAMES.some((name) => existsSync(join(folder, name)))
    ? buildOn(host, path, options)
    : readManifests([path], { cwd: host.cwd, recursive: 'paths' in input && input.recursive }));
  return { ...manifests, warnings: [] };
}
