import { MAX_KUSTOMIZATIONS, MAX_LAYERS } from '../../core/limits.js';
import type { Warning } from '../../core/source.js';
import { errorAt, type YamlNode } from '../../yaml/nodes.js';
import { parseDocuments } from '../../yaml/parse.js';
import type { Dialect } from '../../yaml/read/resolve.js';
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
  /** For a text inside the file, the line where it starts. */
  firstLine?: number | undefined;
}

/** A fetched repository, which its kustomizations cannot leave. */
interface Checkout {
  folder: string;
  repo: string;
}

/** The folder of one kustomization. A kustomization is untrusted: it reads files only from inside its own folder. */
export class Loader {
  readonly context: BuildContext;
  /** A real path. */
  readonly folder: string;
  readonly origin: Origin;
  /** The folders of the kustomizations that led here, outermost first. */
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

  /** What a local path in the kustomization names, if anything. */
  typeOf(path: string): 'file' | 'folder' | undefined {
    return this.#inspect(this.context.host.join(this.folder, path))?.type;
  }

  mayRead(realPath: string): boolean {
    const { host, options } = this.context;
    return host.contains(this.folder, realPath) || (options.loadRestrictor === 'none' && this.#checkout === undefined);
  }

  /** A path as the user knows it. A checkout's own folder would mean nothing to them. */
  display(path: string): string {
    const checkout = this.#checkout;
    if (checkout === undefined || !path.startsWith(checkout.folder)) return this.context.host.display(path);
    return withoutCredentials(`${checkout.repo}/${path.slice(checkout.folder.length).replaceAll('\\', '/')}`);
  }

  /** The real path of a file or folder that the kustomization may read. */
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
    if (isWebUrl(path.text)) {
      const content = await this.context.withSystem(path.place, `download ${path.text}`, (system) =>
        system.download(path.text),
      );
      return { file: withoutCredentials(path.text), content };
    }
    const realPath = this.locate(path, 'file');
    return { file: this.display(realPath), content: this.context.host.read(realPath) };
  }

  async readDocuments(path: Located, dialect: Dialect): Promise<YamlNode[]> {
    return this.parse(await this.readFile(path), dialect);
  }

  /** Objects are read as `kustomize` does, and configuration as `kubectl` does. */
  parse({ file, content, firstLine }: LoadedFile, dialect: Dialect): YamlNode[] {
    const { context } = this;
    const options = { file, firstLine, dialect, onWarning: (warning: Warning): void => context.addWarning(warning) };
    if (dialect === 'kubectl') return parseDocuments(content, options);
    return parseDocuments(content, {
      ...options,
      Parser: context.Parser,
      allow: (leniency, place) => context.corrects(leniency, place),
    });
  }

  /** The root of a kustomization that this one includes: a folder, or a folder of a git repository. */
  async enter(path: Located): Promise<Loader> {
    const { context } = this;
    const ancestors = [...this.#ancestors, this.folder];
    if (ancestors.length >= MAX_LAYERS) {
      throw errorAt(path.place, `kustomizations include one another deeper than the limit of ${MAX_LAYERS} layers`);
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

  static async fetch(
    context: BuildContext,
    url: RepoUrl,
    { place }: Located,
    ancestors: readonly string[] = [],
  ): Promise<Loader> {
    const checkout = { folder: await clone(url, place, context), repo: url.repo };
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

  /** On Windows, to look at a path on another machine is to log in there, which a kustomization must not bring about. */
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
