import { compareBytewise } from '../core/json/data.js';
import { pascalCase, quoted } from './names.js';
import { Shapes } from './shapes.js';
import type { TypePair } from './well-known.js';

/** One generated file: the types of one group version. */
export class Module {
  /** Such as `apps/v1`, which is also its path. */
  readonly path: string;
  readonly shapes: Shapes = new Shapes();
  readonly #names = new Set<string>();
  /** The last number given to each name that was wanted twice, so that finding a free number takes no search. */
  readonly #clashes = new Map<string, number>();
  readonly #declarations = new Map<string, string>();
  /** The namespace that each other module is imported as, by its path. */
  readonly #imports = new Map<string, string>();

  constructor(path: string) {
    this.path = path;
  }

  /** Reserves a name in this file. If `Spec` is taken, it gives `Spec_2`. */
  claim(wanted: string): string {
    let name = wanted;
    while (this.#names.has(name)) {
      const count = (this.#clashes.get(wanted) ?? 1) + 1;
      this.#clashes.set(wanted, count);
      name = `${wanted}_${count}`;
    }
    this.#names.add(name);
    return name;
  }

  claimPair(wanted: string): TypePair {
    const read = this.claim(wanted);
    return { read, input: this.claim(`${read}Input`) };
  }

  declare(name: string, text: string): void {
    this.#declarations.set(name, text);
  }

  /** How this module spells a type that `owner` declares. */
  refer(owner: Module, { read, input }: TypePair): TypePair {
    if (owner === this) return { read, input };
    if (!this.#imports.has(owner.path)) {
      const name = pascalCase(owner.path.replace('.k8s.io/', '/'));
      this.#imports.set(
        owner.path,
        this.claim(name.replace(/^./, (first) => (/\d/.test(first) ? `_${first}` : first.toLowerCase()))),
      );
    }
    const namespace = this.#imports.get(owner.path)!;
    return { read: `${namespace}.${read}`, input: `${namespace}.${input}` };
  }

  /** The file's text is sorted, so that it does not depend on the input's order. */
  text(header: string, keelsonImport: string): string {
    const sorted = (map: Map<string, string>): [string, string][] => [...map].sort(([a], [b]) => compareBytewise(a, b));
    const body = sorted(new Map([...this.#declarations, ...this.shapes.declarations()]))
      .map(([, text]) => text)
      .join('\n\n');
    const imports = sorted(this.#imports).map(
      ([path, name]) => `import type * as ${name} from ${quoted(`../${path}.js`)};`,
    );
    // `keelson` is imported only if code, and not just a comment, uses it: `noUnusedLocals` refuses an unused import.
    if (/^(?! *(?:\/\*| \*)).*\bkeelson\./m.test(body))
      imports.unshift(`import * as keelson from ${quoted(keelsonImport)};`);
    return `${[header, ...imports].join('\n')}\n\n${body}\n`;
  }
}
