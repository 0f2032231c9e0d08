// Gives the line of a file that a finding is at, unless that line could hold a Secret's value. The test is made on the
// text around the line, since the file may not parse, and it errs towards hiding.
import { type Finding, PLACES_OF_PASSWORDS } from './finding.js';

const key = (name: string): string => `\\b${name}["']?\\s*:`;

const DOCUMENT_START = /^---(?:\s|$)/;
const TOP_LEVEL_KEY = /^["']?[a-z]\w*["']?\s*:/i;
const KUSTOMIZATION_FILE = /(?:^|[/\\])(?:kustomization\.ya?ml|Kustomization)$/;
/** An env file or a file of values has none of these keys. `op` is that of a JSON patch. */
const MANIFEST_KEY = new RegExp(key('(?:apiVersion|kind|op)'));
const SECRET_KIND = new RegExp(`${key('kind')}[\\s"']*Secret(?:List|Generator)?\\b`, 'i');
/** A Secret's `data`, as a key or in a JSON patch's path. */
const DATA_FIELD = new RegExp(`${key('(?:string)?data')}|${key('path')}[\\s"']*/(?:string)?data\\b`, 'i');
/** The fields of a kustomization, or of a plugin's configuration, whose values may end up in a Secret. */
const SECRET_INPUT = new RegExp(key('(?:secretGenerator|valuesInline|valuesLocal|sourceValue)'), 'i');
const ANCHOR = /(?:^|[\s[{,])&\w/;

/** The lines of one file, counted as the YAML reader counts them. */
export class SourceLines {
  readonly #lines: string[];
  readonly #isKustomization: boolean;
  /** For each line, the section of the file that it is in: a document, or a field of a kustomization. */
  readonly #sections: Section[] = [];
  readonly #whole: Section;

  constructor(text: string, file: string) {
    this.#lines = text.split(/\r\n?|\n/).map((line) => line.replace(/^\ufeff/, ''));
    this.#isKustomization = KUSTOMIZATION_FILE.test(file);
    this.#whole = new Section(this.#lines);
    // A value with an anchor may be used in any other field.
    const hasFields = this.#isKustomization && !ANCHOR.test(text) && !/^\ufeff?[ \t]*\{/m.test(text);
    let section = new Section([]);
    for (const line of this.#lines) {
      if (DOCUMENT_START.test(line) || (hasFields && TOP_LEVEL_KEY.test(line))) section = new Section([]);
      section.lines.push(line);
      this.#sections.push(section);
    }
  }

  /** helm starts each document of its output with a comment that names the template. */
  templateOf({ source }: Finding): string | undefined {
    const opening = this.#sections[(source?.line ?? 0) - 1]?.lines.slice(0, 2) ?? [];
    return opening.map((line) => /^# Source: (\S+)$/.exec(line)?.[1]).find(Boolean);
  }

  safeLineOf({ rule, object, source }: Finding): string | undefined {
    if (source !== undefined && PLACES_OF_PASSWORDS.has(source)) return undefined;
    const index = (source?.line ?? 0) - 1;
    // Where a file does not parse, its sections may not end where they seem to.
    const section = rule === 'input' ? this.#whole : this.#sections[index];
    if (section === undefined || object?.kind.toLowerCase() === 'secret') return undefined;
    const { isManifest, namesSecret, hasData, hasSecretInput, kinds } = section.traits;
    if (hasSecretInput || !(isManifest || this.#isKustomization)) return undefined;
    // In the object's own document, it takes both to embed a Secret. In a patch, either may be all that shows of one.
    const isOwnDocument = !this.#isKustomization && kinds.length === 1 && kinds[0] === object?.kind;
    return (isOwnDocument ? namesSecret && hasData : namesSecret || hasData) ? undefined : this.#lines[index];
  }
}

interface Traits {
  isManifest: boolean;
  namesSecret: boolean;
  hasData: boolean;
  hasSecretInput: boolean;
  /** The values of `kind` at the left margin. */
  kinds: string[];
}

/** Some lines. They are searched once, however many findings they have. */
class Section {
  readonly lines: string[];
  #traits: Traits | undefined;

  constructor(lines: string[]) {
    this.lines = lines;
  }

  get traits(): Traits {
    if (this.#traits !== undefined) return this.#traits;
    const text = this.lines.join('\n');
    return (this.#traits = {
      isManifest: MANIFEST_KEY.test(text),
      namesSecret: SECRET_KIND.test(text),
      hasData: DATA_FIELD.test(text),
      hasSecretInput: SECRET_INPUT.test(text),
      kinds: Array.from(text.matchAll(/^kind: *["']?(\w+)/gm), ([, kind]) => kind!),
    });
  }
}
