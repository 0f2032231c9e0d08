// The git plumbing that reads a commit. It writes nothing to the repository, and runs none of its hooks or filters.
import { spawnSync } from 'node:child_process';
import { realpathSync } from 'node:fs';
import { devNull } from 'node:os';

import { codeOf, isKeelsonError, KeelsonError } from '../../core/errors.js';
import { MAX_TREE_LISTING_BYTES } from '../../core/limits.js';
import { withoutCredentials } from '../../kustomize/context.js';
import { WITHOUT_HOOK_VARIABLES } from '../../kustomize/remote/clone.js';

export interface TreeEntry {
  /** Relative to the top of the repository, with forward slashes. */
  path: string;
  type: 'file' | 'folder' | 'link' | 'submodule';
  /** The object's id. For a submodule it is that of a commit in the submodule's own repository. */
  id: string;
}

/** A scratch index file and a scratch folder, which stand in for the repository's index and working tree. */
export interface Destination {
  index: string;
  folder: string;
}

const TYPES: Partial<Record<string, TreeEntry['type']>> = { '040000': 'folder', 120000: 'link', 160000: 'submodule' };

/** With these settings, writing an index starts no program and leaves no shared index file in the repository. */
const SETTINGS = [`core.hooksPath=${devNull}`, 'core.fsmonitor=', 'core.splitIndex=false', 'core.sparseCheckout=false'];

/** A repository that has a working tree. Its methods are synchronous, since a build reads its files synchronously. */
export class GitRepository {
  /** The top of the working tree, with symbolic links resolved. */
  readonly top: string;
  /** The names of the filters that the user's git is configured with, such as `lfs`. */
  readonly #filters: string[];
  readonly #gitDir: string;

  /** Finds the repository that holds a folder. It throws git's own complaint if there is none. */
  constructor(folder: string) {
    this.top = realpathSync.native(lineOf(git(folder, ['rev-parse', '--show-toplevel'])));
    this.#gitDir = lineOf(git(folder, ['rev-parse', '--absolute-git-dir']));
    const keys = fieldsOf(git(folder, ['config', '--list', '--name-only', '-z']));
    this.#filters = [...new Set(keys.flatMap((key) => /^filter\.(.*)\.\w+$/s.exec(key)?.[1] ?? []))];
  }

  /** The repository of which this one is a submodule. */
  superproject(): GitRepository | undefined {
    const folder = lineOf(git(this.top, ['rev-parse', '--show-superproject-working-tree']));
    return folder === '' ? undefined : new GitRepository(folder);
  }

  isShallow(): boolean {
    return lineOf(git(this.top, ['rev-parse', '--is-shallow-repository'])) === 'true';
  }

  /** The id of the commit that a revision names, or `undefined` if it names none. */
  findCommit(revision: string): string | undefined {
    const find = (name: string): string | undefined =>
      /^[\da-f]+$/.exec(lineOf(git(this.top, ['rev-parse', '--verify', '--quiet', name], { mayFail: true })))?.[0];
    // git would read a leading dash as an option. The suffix is added in a second step, since `:/text` would absorb it.
    const id = /^-|\0/.test(revision) ? undefined : find(revision);
    return id && find(`${id}^{commit}`);
  }

  /** Lists a commit's tree, and reads it into the scratch index. git refuses a path such as `../x` or `.git/x` there. */
  readTree(commit: string, to: Destination): TreeEntry[] {
    const listing = fieldsOf(this.#run(['ls-tree', '-r', '-t', '-z', commit]));
    this.#run(['read-tree', '--no-recurse-submodules', commit], to);
    // A name that is not UTF-8 could not be given back to git, and no kustomization can name it.
    return listing
      .filter((line) => !line.includes('\ufffd'))
      .map((line) => {
        const [, mode, id, path] = /^(\d+) \w+ (\w+)\t(.*)$/s.exec(line)!;
        return { path: path!, type: TYPES[mode!] ?? 'file', id: id! };
      });
  }

  /** The total size of some blobs. `ls-tree --long` would make a partial clone fetch those of the whole tree. */
  sizeOf(ids: readonly string[]): number {
    const sizes = this.#run(['cat-file', '--batch-check=%(objectsize)'], undefined, ids, '\n').split('\n');
    // For a blob that is missing, git prints no number. It reports the fault when it is asked to write that file.
    return sizes.reduce((total, size) => total + (Number(size) || 0), 0);
  }

  /** Writes files and links of the scratch index, with the line ends that a checkout would give them. */
  checkOut(paths: readonly string[], to: Destination): void {
    this.#run(['checkout-index', '-z', '--stdin'], to, paths);
  }

  /** Of some paths in the scratch index, those that a checkout would pass through a filter, with that filter's name. */
  filtersOf(paths: readonly string[], to: Destination): Map<string, string> {
    if (this.#filters.length === 0) return new Map();
    const fields = fieldsOf(this.#run(['check-attr', '--cached', '-z', '--stdin', 'filter'], to, paths));
    const found = paths.map((path, index) => [path, fields[index * 3 + 2]!] as const);
    return new Map(found.filter(([, filter]) => this.#filters.includes(filter)));
  }

  /** The paths at which the working tree may differ from a commit. git goes by the times in its index. */
  changedSince(commit: string): Set<string> {
    return new Set(fieldsOf(this.#run(['diff-index', '--name-only', '-z', '--ignore-submodules', commit, '--'])));
  }

  #run(args: readonly string[], to?: Destination, input: readonly string[] = [], terminator = '\0'): string {
    const unfiltered = this.#filters.flatMap((name) => {
      // `-c` ends a key at its first equals sign, so such a filter would stay on.
      if (name.includes('=')) throw new KeelsonError(`the git filter "${name}" cannot be turned off`);
      return ['smudge=', 'clean=', 'process=', 'required=false'].map((setting) => `filter.${name}.${setting}`);
    });
    return git(to?.folder ?? this.top, [...[...SETTINGS, ...unfiltered].flatMap((each) => ['-c', each]), ...args], {
      env: to && { GIT_DIR: this.#gitDir, GIT_WORK_TREE: to.folder, GIT_INDEX_FILE: to.index },
      input: input.map((each) => each + terminator).join(''),
    });
  }
}

/** The untracked paths below a folder that git ignores, from that folder. There are none outside a repository, or without git. */
export function ignoredPathsIn(folder: string): Set<string> {
  const list = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'];
  try {
    const paths = fieldsOf(git(folder, [...SETTINGS.flatMap((each) => ['-c', each]), ...list]));
    return new Set(paths.map((path) => path.replace(/\/$/, '')));
  } catch (error) {
    if (isKeelsonError(error)) return new Set();
    throw error;
  }
}

function git(
  cwd: string,
  args: readonly string[],
  { env, input = '', mayFail = false }: { env?: object | undefined; input?: string; mayFail?: boolean } = {},
): string {
  const { error, status, stdout, stderr } = spawnSync('git', args, {
    cwd,
    env: { ...process.env, ...WITHOUT_HOOK_VARIABLES, ...env },
    input,
    encoding: 'utf8',
    maxBuffer: MAX_TREE_LISTING_BYTES,
    windowsHide: true,
  });
  if (codeOf(error) === 'ENOENT') throw new KeelsonError('git was not found');
  if (codeOf(error) === 'ENOBUFS')
    throw new KeelsonError(`the list of its files is longer than the limit of ${MAX_TREE_LISTING_BYTES / 2 ** 20} MiB`);
  if (status === 0) return stdout;
  if (mayFail) return '';
  const [complaint] = (stderr || error?.message || 'it was stopped').split('\n');
  throw new KeelsonError(withoutCredentials(`git failed: ${complaint!.replace(/^(?:fatal|error): /, '')}`));
}

function lineOf(output: string): string {
  return output.replace(/\n$/, '');
}

/** Splits the output of a command that was given `-z`. */
function fieldsOf(output: string): string[] {
  return output.split('\0').slice(0, -1);
}
