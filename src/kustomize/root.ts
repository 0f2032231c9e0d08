import { MAX_LAYERS } from '../core/limits.js';
import { errorAt, type YamlNode } from '../yaml/nodes.js';
import { parseDocuments } from '../yaml/parse.js';
import type { Dialect } from '../yaml/resolve.js';
import type { Located } from './config/decode.js';
import type { BuildContext } from './context.js';

/** The folder of one kustomization. A kustomization is untrusted: it reads files only from inside its own folder. */
export class Root {
  readonly context: BuildContext;
  /** A real path. */
  readonly folder: string;
  /** The folders of the kustomizations that led here, outermost first. */
  readonly #ancestors: readonly string[];

  constructor(context: BuildContext, folder: string, ancestors: readonly string[] = []) {
    this.context = context;
    this.folder = folder;
    this.#ancestors = ancestors;
  }

  /** What a path in the kustomization names, if anything. */
  typeOf(path: string): 'file' | 'folder' | undefined {
    const { host } = this.context;
    return host.inspect(host.join(this.folder, path))?.type;
  }

  readFile(path: Located): { file: string; content: Uint8Array | string } {
    const { host } = this.context;
    const realPath = this.#resolve(path, 'file');
    if (!host.contains(this.folder, realPath)) {
      throw errorAt(
        path.place,
        `${path.text} lies outside ${host.display(this.folder)}, the only folder whose files this kustomization may read`,
      );
    }
    return { file: host.display(realPath), content: host.read(realPath) };
  }

  readDocuments(path: Located, dialect: Dialect): YamlNode[] {
    const { file, content } = this.readFile(path);
    return parseDocuments(content, { file, dialect });
  }

  /** The root of a kustomization that this one includes. */
  enter(path: Located): Root {
    const { host } = this.context;
    const folder = this.#resolve(path, 'folder');
    const ancestors = [...this.#ancestors, this.folder];
    if (ancestors.some((ancestor) => host.contains(folder, ancestor))) {
      throw errorAt(path.place, `${path.text} makes a cycle: it is, or holds, a kustomization that includes it`);
    }
    if (ancestors.length >= MAX_LAYERS) {
      throw errorAt(path.place, `kustomizations include one another deeper than the limit of ${MAX_LAYERS} layers`);
    }
    return new Root(this.context, folder, ancestors);
  }

  #resolve({ text, place }: Located, type: 'file' | 'folder'): string {
    const { host } = this.context;
    if (/^(?:[a-z+]+:\/\/|git@|git::|github\.com\/)/.test(text))
      throw errorAt(place, 'keelson does not support remote files and bases');
    const path = host.join(this.folder, text);
    const found = host.inspect(path);
    if (found === undefined) throw errorAt(place, `${host.display(path)}: no such file or directory`);
    if (found.type !== type)
      throw errorAt(place, `${host.display(path)} is a ${found.type}, where a ${type} is expected`);
    return found.realPath;
  }
}
