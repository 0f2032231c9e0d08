// kustomize's `FileLoader` and its load restrictions.
import { MAX_KUSTOMIZATIONS, MAX_KUSTOMIZATION_DEPTH } from '../../core/limits.js';
import type { Warning } from '../../core/source.js';
import { errorAt, type YamlNode } from '../../yaml/nodes.js';
import { parseDocuments } from '../../yaml/parse.js';
import type { Dialect } from '../../yaml/read/resolve.js';
import type { TextOrigin } from '../../yaml/read/source-text.js';
import type { Located } from '../config/decode.js';
import { type BuildContext, withoutCredentials } from '../context.js';
import { type Origin, originAt } from '../origin.js';
import { clone } from '../remote/clone.js';
import { isWebUrl, parseRepoUrl, type RepoUrl } from '../remote/repo-url.js';
import type { BuildHost } from './host.js';

/** A file's content, and its name for messages. */
export interface LoadedFile {
  file: string;
  content: Uint8Array | string;
  origin?: TextOrigin | undefined;
}

/** A cloned git repository. Its kustomizations may not read or include local paths outside it. */
interface Checkout {
  folder: string;
  repo: string;
  ref: string | undefined;
}

/**
 * Reads files on behalf of one kustomization. A kustomization is untrusted, so by default it may read only files inside
 * its own folder (`LoadRestrictionsRootOnly`).
 */
export class Loader {
  readonly context: BuildContext;
  /** The kustomization's folder, with symbolic links resolved. kustomize calls it the root. */
  readonly folder: string;
  readonly origin: Origin;
  /** The folders of the kustomizations that include this one, outermost first, for finding cycles. */
  readonly #ancestors: readonly string[];
  readonly #checkout: Checkout | undefined;

  constructor(
    context: BuildContext,
    folder: string,
    origin: Origin,
    ancestors: readonly string[] = [],
    checkout?: Checkout,
  ) {
    this.context = context;
    this.folder = folder;
    this.origin = origin;
    this.#ancestors = ancestors;
    this.#checkout = checkout;
  }

  /** Whether a path in the kustomization names a local file, a local folder, or neither. */
  typeOf(path: string): 'file' | 'folder' | undefined {
    return this.#inspect(this.context.host.join(this.folder, path))?.type;
  }

  mayRead(realPath: string): boolean {
    const { host, options } = this.context;
    return host.contains(this.folder, realPath) || (options.loadRestrictor === 'none' && this.#checkout === undefined);
  }

  /** A path for messages. Inside a clone, the repository's URL replaces the temporary folder, and its ref follows. */
  display(path: string): string {
    const checkout = this.#checkout;
    if (checkout === undefined || !path.startsWith(checkout.folder)) return this.context.host.display(path);
    const name = withoutCredentials(`${checkout.repo}/${path.slice(checkout.folder.length).replaceAll('\\', '/')}`);
    return checkout.ref ? `${name}?ref=${checkout.ref}` : name;
  }

  /**
   * Resolves a path in the kustomization. Throws if it is missing, of the wrong type, or outside the load restriction.
   */
  locate(path: Located, type: 'file' | 'folder'): string {
    const realPath = this.#resolve(path, type);
    if (this.mayRead(realPath)) return realPath;
    const fix = this.#checkout === undefined ? '; move it there, or pass --load-restrictor LoadRestrictionsNone' : '';
    throw errorAt(
      path.place,
      `${path.text} lies outside ${this.display(this.folder)}, the folder of this kustomization${fix}`,
    );
  }

  async readFile(path: Located): Promise<LoadedFile> {
    const origin = { is: 'file', entry: path.place } as const;
    if (isWebUrl(path.text)) {
      const content = await this.context.withSystem(path.place, `download ${path.text}`, (system) =>
        system.download(path.text),
      );
      return { file: withoutCredentials(path.text), content, origin };
    }
    const realPath = this.locate(path, 'file');
    return { file: this.display(realPath), content: this.context.host.read(realPath), origin };
  }

  async readDocuments(path: Located, dialect: Dialect): Promise<YamlNode[]> {
    return this.parse(await this.readFile(path), dialect);
  }

  /**
   * Parses a file. Callers pass the `kustomize` dialect for resources, and the `kubectl` dialect for configuration,
   * since kustomize itself reads the two with different YAML libraries.
   */
  parse({ file, content, origin }: LoadedFile, dialect: Dialect): YamlNode[] {
    const { context } = this;
    const options = { file, origin, dialect, onWarning: (warning: Warning): void => context.addWarning(warning) };
    if (dialect === 'kubectl') return parseDocuments(content, options);
    return parseDocuments(content, {
      ...options,
      Parser: context.Parser,
      // A key that is no string is judged later, by `checkKeys`.
      allow: (leniency, place) => leniency === 'nonStringKey' || context.corrects(leniency, place),
    });
  }

  /** Makes the loader for a base or a component, which is a local folder or a folder in a git repository. */
  async enter(path: Located): Promise<Loader> {
    const { context } = this;
    const ancestors = [...this.#ancestors, this.folder];
    if (ancestors.length >= MAX_KUSTOMIZATION_DEPTH) {
      throw errorAt(
        path.place,
        `kustomizations include one another deeper than the limit of ${MAX_KUSTOMIZATION_DEPTH} layers`,
      );
    }
    if (++context.kustomizationsRead > MAX_KUSTOMIZATIONS) {
      throw errorAt(
        path.place,
        `the build includes more than the limit of ${MAX_KUSTOMIZATIONS.toLocaleString('en')} kustomizations`,
      );
    }
    const url = this.typeOf(path.text) === undefined ? parseRepoUrl(path.text) : undefined;
    if (url?.repo.startsWith('file:') === true && this.#checkout?.repo.startsWith('file:') === false) {
      throw errorAt(path.place, 'a remote base cannot include a repository of this machine');
    }
    const loader =
      url === undefined ? this.#enterFolder(path, ancestors) : await Loader.fetch(context, url, path, ancestors);
    if (ancestors.some((ancestor) => context.host.contains(loader.folder, ancestor))) {
      throw errorAt(
        path.place,
        `${withoutCredentials(path.text)} makes a cycle: it is, or holds, a kustomization that includes it`,
      );
    }
    return loader;
  }

  /** Clones a repository, and makes the loader for the folder that the URL names. */
  static async fetch(
    context: BuildContext,
    url: RepoUrl,
    { place }: Located,
    ancestors: readonly string[] = [],
  ): Promise<Loader> {
    const checkout = { folder: await clone(url, place, context), repo: url.repo, ref: url.ref };
    const top = new Loader(context, checkout.folder, { path: '', repo: url.repo, ref: url.ref }, ancestors, checkout);
    return top.#enterFolder({ text: url.path || '.', place }, ancestors);
  }

  #enterFolder(path: Located, ancestors: readonly string[]): Loader {
    const { host } = this.context;
    if (/^(?:[/\\]|[A-Za-z]:[/\\])/.test(path.text)) {
      throw errorAt(path.place, `the path of a base must be relative, but ${path.text} is absolute`);
    }
    const folder = this.#resolve(path, 'folder');
    if (this.#checkout !== undefined && !host.contains(this.#checkout.folder, folder)) {
      throw errorAt(path.place, `${path.text} lies outside its repository`);
    }
    return new Loader(this.context, folder, originAt(this.origin, path.text), ancestors, this.#checkout);
  }

  /**
   * Inspects a path, unless it is on a Windows network share that the kustomization may not read. Merely looking at
   * `\\host\share` would send the user's credentials to that host.
   */
  #inspect(path: string): ReturnType<BuildHost['inspect']> {
    const [share] = /^\\\\[^\\]*\\/.exec(path) ?? [];
    const isBarred = share !== undefined && !this.folder.startsWith(share) && !this.mayRead(path);
    return isBarred ? undefined : this.context.host.inspect(path);
  }

  #resolve({ text, place }: Located, type: 'file' | 'folder'): string {
    const { host } = this.context;
    const path = host.join(this.folder, text);
    const found = this.#inspect(path);
    if (found === undefined)
      throw errorAt(place, `${withoutCredentials(this.display(path))}: no such file or directory`);
    if (found.type !== type)
      throw errorAt(place, `${this.display(path)} is a ${found.type}, where a ${type} is expected`);
    return found.realPath;
  }
}
