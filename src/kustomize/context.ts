import { messageOf } from '../core/errors.js';
import { MASK } from '../core/redaction.js';
import { type Warning, warningAt } from '../core/source.js';
import { errorAt, locate, type Place } from '../yaml/nodes.js';
import { BlockParser } from '../yaml/read/block-parser.js';
import { resolvePlain } from '../yaml/read/resolve.js';
import { asGoTimestamp } from '../yaml/read/timestamp.js';
import { type Difference, DIFFERENCES } from './differences.js';
import type { BuildHost, BuildSystem } from './loader/host.js';
import type { BuildOptions } from './options.js';
import { CopyBudget } from './resource/copy-budget.js';
import { NameIndex } from './resource/name-index.js';
import { BUILT_IN_KINDS, type KindSchema } from './tables/built-in-kinds.js';

/** What one build shares across its layers. */
export class BuildContext {
  readonly host: BuildHost;
  readonly options: BuildOptions;
  /** By `apiVersion kind`. The first `openapi` field that the build meets changes them. */
  readonly schemas: Map<string, KindSchema> = new Map(BUILT_IN_KINDS);
  readonly names: NameIndex = new NameIndex();
  readonly copyBudget: CopyBudget = new CopyBudget();
  /** What reads the objects. */
  Parser: typeof BlockParser = BlockParser;
  hasOpenApi = false;
  /** The outermost kustomization's `buildMetadata`, which holds for all. */
  buildMetadata: ReadonlySet<string> = new Set();
  kustomizationsRead = 0;
  /** The folders of the repositories that have been fetched. */
  readonly clones = new Map<string, string>();
  /** By message, since a base that is included twice would warn twice. */
  readonly #warnings = new Map<string, Warning>();

  constructor(host: BuildHost, options: BuildOptions) {
    this.host = host;
    this.options = options;
  }

  get warnings(): Warning[] {
    return [...this.#warnings.values()];
  }

  warn(place: Place, text: string): void {
    this.addWarning(warningAt(text, locate(place)));
  }

  addWarning(warning: Warning): void {
    this.#warnings.set(warning.message, warning);
  }

  /** To be asked where kustomize's result would differ from ours. It tells whether to give ours, and if so warns. */
  corrects(difference: Difference, place: Place): boolean {
    if (this.options.bugCompatible === true) return false;
    const [keelson, kustomize] = DIFFERENCES[difference];
    this.warn(place, `${keelson}; kustomize would ${kustomize}`);
    return true;
  }

  /** To be told of each key that kustomize would write itself. It gives them no quotes, so one like `80` is no string. */
  checkWrittenKey(key: string, place: Place): void {
    if (key === '' || (typeof resolvePlain(key, 'kustomize') === 'string' && asGoTimestamp(key) === undefined)) return;
    if (!this.corrects('nonStringKey', place))
      throw errorAt(place, 'kustomize cannot set a key that reads as a number, a boolean, a date or null');
  }

  /** Does something outside the engine. If it fails, the error says what was being done, and for which line. */
  async withSystem<Result>(
    place: Place,
    doing: string,
    work: (system: BuildSystem) => Promise<Result>,
  ): Promise<Result> {
    if (this.host.system === undefined) throw errorAt(place, `cannot ${doing} in a build that has no disk`);
    try {
      return await work(this.host.system);
    } catch (error) {
      this.options.signal?.throwIfAborted();
      throw errorAt(place, withoutCredentials(`cannot ${doing}: ${messageOf(error)}`));
    }
  }
}

/** Hides the user and the query of each URL in a text, since either may be a token. */
export function withoutCredentials(text: string): string {
  return text
    .replace(/(?<=:\/\/)[^\s/]*@/g, `${MASK}@`)
    .replace(/(?<=[?&](?!ref=|version=)[\w-]{1,64}=)[^\s&:']+/g, MASK);
}
