// Reads the paths of an input as they were at a git revision.
import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';

import { isKeelsonError, KeelsonError } from '../../core/errors.js';
import type { Manifests } from '../../core/object.js';
import type { Warning } from '../../core/source.js';
import { withoutCredentials } from '../../kustomize/context.js';
import type { BuildHost } from '../../kustomize/loader/host.js';
import type { BuildOptions } from '../../kustomize/options.js';
import { parseRepoUrl } from '../../kustomize/remote/repo-url.js';
import type { PathTest } from '../glob.js';
import { isFolder } from '../read-file.js';
import { WEB_ADDRESS } from '../read-manifests.js';
import { GitRepository } from './git-repository.js';
import { RevisionReader } from './revision-reader.js';
import { RevisionTree } from './revision-tree.js';

/** What `-k` names, or what `-f` and `-R` name. */
export type ManifestInput =
  | { kustomization: string }
  | { paths: string | readonly string[]; recursive?: boolean | undefined };

export function pathsOf(input: ManifestInput): string[] {
  return 'kustomization' in input ? [input.kustomization] : [input.paths].flat();
}

/**
 * The repository that holds the input's first path. For a path in a submodule it is the outer repository, unless the
 * working folder is in the submodule too, so that `HEAD` means what it means to git in that folder.
 */
export function repositoryOf(input: ManifestInput, host: BuildHost): GitRepository {
  let folder = resolve(host.cwd, pathsOf(input)[0]!);
  while (!isFolder(folder) && folder !== dirname(folder)) folder = dirname(folder);
  for (let repository = new GitRepository(folder); ;) {
    const outer = host.contains(repository.top, host.cwd) ? undefined : repository.superproject();
    if (outer === undefined) return repository;
    repository = outer;
  }
}

export interface Revision {
  /** As the user wrote it. */
  name: string;
  repository: GitRepository;
  commit: string;
}

/** A revision from which any number of inputs can be read. Its files are written to one scratch folder. */
export class OpenRevision {
  readonly #revision: Revision;
  readonly #host: BuildHost;
  #tree: RevisionTree | undefined;

  constructor(revision: Revision, host: BuildHost) {
    this.#revision = revision;
    this.#host = host;
  }

  read(input: ManifestInput, options: BuildOptions, isExcluded?: PathTest): Promise<Manifests> {
    return this.#withReader(pathsOf(input), async (reader, paths) => {
      const manifests = await ('kustomization' in input
        ? reader.build(paths[0]!, options)
        : reader.readFiles(paths, input.recursive === true, isExcluded));
      const warnings = [...reader.warnings].map(([file, text]): Warning => ({
        message: `at ${this.#revision.name}: ${file}: ${text}`,
        file,
      }));
      return { ...manifests, warnings };
    });
  }

  /** What `findKustomizations` would have given for a folder, as paths that start at that folder. */
  kustomizationsIn(folder: string, isExcluded: PathTest): Promise<string[]> {
    return this.#withReader([folder], (reader, [path]) => reader.kustomizationsIn(path!, isExcluded));
  }

  async #withReader<Result>(
    given: readonly string[],
    work: (reader: RevisionReader, paths: string[]) => Promise<Result>,
  ): Promise<Result> {
    const { name, repository, commit } = this.#revision;
    const host = this.#host;
    const paths = given.map((path) => pathInRepository(path, repository, host));
    try {
      const tree = (this.#tree ??= new RevisionTree(repository, commit, await host.system!.scratchFolder(), host));
      const cwd = join(tree.root, host.contains(repository.top, host.cwd) ? relative(repository.top, host.cwd) : '');
      const inTree = paths.map((path) => join(tree.root, path));
      return await work(new RevisionReader(tree, cwd, host), inTree);
    } catch (cause) {
      if (!isKeelsonError(cause)) throw cause;
      throw new KeelsonError(`at ${name}: ${cause.message}`, { cause });
    }
  }
}

/** A path of the input, relative to the repository's top. Links inside the repository are left for the revision to resolve. */
function pathInRepository(path: string, { top }: GitRepository, host: BuildHost): string {
  const absolute = resolve(host.cwd, path);
  if (path === '-' || (!existsSync(absolute) && (WEB_ADDRESS.test(path) || parseRepoUrl(path) !== undefined))) {
    const subject = path === '-' ? 'standard input' : withoutCredentials(path);
    throw new KeelsonError(`${subject} is in no git revision; compare it with a folder or a file`);
  }
  const enter = (each: string): string => {
    if (each === dirname(each)) return each;
    const folder = enter(dirname(each));
    const entered = join(folder, basename(each));
    return host.contains(top, folder) || !existsSync(entered) ? entered : realpathSync.native(entered);
  };
  const entered = enter(absolute);
  if (!host.contains(top, entered)) throw new KeelsonError(`${path} lies outside the git repository ${top}`);
  return relative(top, entered);
}
