import { copyFileSync, existsSync, lstatSync, mkdirSync, readlinkSync, realpathSync, rmSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';

import { KeelsonError } from '../../core/errors.js';
import { addToGroup } from '../../core/json/data.js';
import { MAX_REVISION_BYTES } from '../../core/limits.js';
import type { BuildHost } from '../../kustomize/loader/host.js';
import { type Destination, GitRepository, type TreeEntry } from './git-repository.js';

/** One commit that the tree is made of: the revision's own, or that of a submodule. */
interface Commit extends Destination {
  repository: GitRepository;
  id: string;
  /** The filter of each path that has one. */
  filters: Map<string, string>;
  /** The paths at which the working tree may differ, once a filtered file has needed them. */
  changed?: Set<string>;
}

type Entry = TreeEntry & { commit: Commit };

/**
 * The files of a git revision, in a scratch folder. A folder is written only once it is asked for, so that the rest of a
 * large repository costs little. No symbolic link in the scratch folder leads out of it. All paths here are absolute.
 */
export class RevisionTree {
  readonly root: string;
  /** The links and submodules that are left out, each with the reason. */
  readonly leftOut = new Map<string, { type: 'link' | 'submodule'; reason: string }>();
  /** The files that hold what git stores, where a checkout would hold a filter's output. Each has the filter's name. */
  readonly unfiltered = new Map<string, string>();
  readonly #host: BuildHost;
  readonly #scratch: string;
  readonly #unwritten = new Map<string, Entry>();
  readonly #children = new Map<string, string[]>();
  #commitCount = 0;
  #bytesWritten = 0;

  constructor(repository: GitRepository, commit: string, scratch: string, host: BuildHost) {
    this.root = join(scratch, 'tree');
    this.#scratch = scratch;
    this.#host = host;
    this.#addCommit(repository, commit, this.root);
  }

  /** Writes whatever the revision holds at these paths and below them. */
  include(paths: readonly string[]): void {
    // A submodule's entries are known only once the submodule is opened, so this goes from the outermost folder inwards.
    for (const folder of paths.flatMap((path) => this.ancestry(path))) this.#openSubmodule(folder);
    const taken: Entry[] = [];
    const take = (path: string): void => {
      this.#openSubmodule(path);
      const entry = this.#unwritten.get(path);
      if (entry?.type === 'file') taken.push(entry);
      this.#unwritten.delete(path);
      const children = this.#children.get(path) ?? [];
      this.#children.delete(path);
      children.forEach(take);
    };
    paths.filter((path) => this.#host.contains(this.root, path)).forEach(take);
    const byCommit = new Map<Commit, Entry[]>();
    for (const entry of taken) addToGroup(byCommit, entry.commit, entry);
    for (const [commit, files] of byCommit) this.#write(commit, files);
  }

  /** The folders between the root and a path, outermost first, and then the path. It is empty for a path outside. */
  ancestry(path: string): string[] {
    const paths = [];
    for (let each = path; each !== this.root && this.#host.contains(this.root, each); each = dirname(each))
      paths.unshift(each);
    return paths;
  }

  #addCommit(repository: GitRepository, id: string, folder: string): void {
    mkdirSync(folder, { recursive: true });
    const to = { folder, index: join(this.#scratch, `index-${this.#commitCount++}`) };
    const entries = repository.readTree(id, to);
    const files = entries.flatMap(({ type, path }) => (type === 'file' ? path : []));
    const commit = { ...to, repository, id, filters: repository.filtersOf(files, to) };
    for (const entry of entries) {
      const path = join(folder, entry.path);
      this.#unwritten.set(path, { ...entry, commit });
      addToGroup(this.#children, dirname(path), path);
    }
    const links = entries.filter(({ type }) => type === 'link');
    if (links.length === 0) return;
    this.#checkOut(commit, links);
    // Where `core.symlinks` is off, git writes a link as a plain file.
    this.#settleLinks(links.map(({ path }) => join(folder, path)).filter((path) => lstatSync(path).isSymbolicLink()));
  }

  /** Writes what the links lead to, and removes each link that does not end inside the tree. */
  #settleLinks(links: readonly string[]): void {
    const targets = links.map((link) => resolve(dirname(link), readlinkSync(link)));
    this.include(targets);
    // A link that plainly leads out is not even followed: on Windows, looking at a network share sends it credentials.
    const ends = links.map((link, index) =>
      this.#host.contains(this.root, targets[index]!) && existsSync(link) ? realpathSync.native(link) : undefined,
    );
    for (const [index, link] of links.entries()) {
      const isInside = this.#host.contains(this.root, ends[index] ?? targets[index]!);
      if (isInside && ends[index] !== undefined) continue;
      // A link to nothing goes too, since a folder that is written later could complete a way out for it.
      rmSync(link);
      const reason = `this symbolic link leads ${isInside ? 'to nothing' : 'out of the repository'}`;
      this.leftOut.set(link, { type: 'link', reason });
    }
    // After a link to a folder, `..` goes up from that folder, so a link may end elsewhere than its text says.
    this.include(ends.filter((end) => end !== undefined));
  }

  /** Adds the entries of the submodule at a path, if there is one, from the submodule's own repository. */
  #openSubmodule(path: string): void {
    const entry = this.#unwritten.get(path);
    if (entry?.type !== 'submodule') return;
    this.#unwritten.delete(path);
    const folder = join(entry.commit.repository.top, entry.path);
    const repository = existsSync(join(folder, '.git')) ? new GitRepository(folder) : undefined;
    if (repository?.findCommit(entry.id) !== undefined) return this.#addCommit(repository, entry.id, path);
    const reason =
      repository === undefined
        ? 'this submodule is not checked out; run git submodule update --init'
        : `this submodule lacks the commit ${entry.id}; fetch it there`;
    this.leftOut.set(path, { type: 'submodule', reason });
  }

  #write(commit: Commit, files: readonly TreeEntry[]): void {
    const { repository, folder, filters } = commit;
    this.#checkOut(commit, files);
    // No filter runs, but the working tree holds a filter's output for each file that has not changed since.
    for (const { path: file } of files.filter(({ path }) => filters.has(path))) {
      commit.changed ??= repository.changedSince(commit.id);
      const [current, older] = [join(repository.top, file), join(folder, file)];
      const stats = commit.changed.has(file) ? undefined : lstatSync(current, { throwIfNoEntry: false });
      if (stats?.isFile() === true) {
        this.#reserve(stats.size);
        copyFileSync(current, older);
      } else {
        this.unfiltered.set(older, filters.get(file)!);
      }
    }
  }

  #checkOut(commit: Commit, entries: readonly TreeEntry[]): void {
    this.#reserve(commit.repository.sizeOf(entries.map(({ id }) => id)));
    commit.repository.checkOut(
      entries.map(({ path }) => path),
      commit,
    );
  }

  #reserve(bytes: number): void {
    this.#bytesWritten += bytes;
    if (this.#bytesWritten > MAX_REVISION_BYTES)
      throw new KeelsonError(
        `the folders that the input reaches hold more than the limit of ${MAX_REVISION_BYTES / 2 ** 30} GiB`,
      );
  }
}
