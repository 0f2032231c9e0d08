// What -o means, for every verb.
import { readFileSync } from 'node:fs';

import { KeelsonError } from '../core/errors.js';
import type { Json } from '../core/json/data.js';
import { stringifyGoJson, stringifyOrderedGoJson } from '../core/json/stringify-json.js';
import { toJson } from '../core/json/to-json.js';
import { qualifiedName } from '../core/kind.js';
import { type InputBase, listOf, withoutManagedFields } from '../core/object.js';
import { decodeText } from '../core/text.js';
import { accessing } from '../manifests/read-file.js';
import { jsonPathTemplate } from '../operations/json-path.js';
import { writeDocuments } from '../yaml/stringify.js';
import type { Format } from './flags.js';
import { print } from './print.js';

export interface OutputFlags {
  output?: Format;
  template?: string;
  allowMissingTemplateKeys?: boolean;
  showManagedFields?: boolean;
}

/** The text that a format such as `jsonpath=…` or `jsonpath-file=…` comes with. */
export function argumentOf({ output, template }: OutputFlags): string {
  const { name, argument } = output!;
  const given = template ?? argument;
  if (!given) throw new KeelsonError(`-o ${name} needs more, as in -o ${name}=…`);
  return name.endsWith('-file')
    ? decodeText(
        accessing(given, () => readFileSync(given)),
        given,
      )
    : given;
}

/** Prints objects as `-o` asks. It is made before anything is written, so that a bad template changes nothing. */
export class Printer {
  /** Absent where there is no `-o`, and a verb says what it did. */
  readonly format: string | undefined;
  readonly #showsManagedFields: boolean;
  readonly #keepsOrder: boolean;
  readonly #fill: ((document: unknown) => string) | undefined;
  #hasPrinted = false;

  /** Some of kubectl's verbs hold objects in structs, whose JSON `keepsOrder`. Otherwise the keys are sorted. */
  constructor(flags: OutputFlags, { keepsOrder = false }: { keepsOrder?: boolean } = {}) {
    this.format = flags.output?.name || undefined;
    if (this.format?.startsWith('jsonpath')) {
      const options = { allowMissing: flags.allowMissingTemplateKeys, asJson: this.format === 'jsonpath-as-json' };
      this.#fill = jsonPathTemplate(argumentOf(flags), options);
    } else if (flags.template !== undefined) {
      throw new KeelsonError('--template needs -o jsonpath, since keelson lacks Go templates');
    }
    this.#showsManagedFields = flags.showManagedFields === true || this.#fill !== undefined;
    this.#keepsOrder = keepsOrder;
  }

  /** With no format, it prints the object's name and what was `done` to it. */
  object(object: InputBase, done: string = ''): void {
    if (this.format === undefined) print(`${qualifiedName(object)} ${done}\n`);
    else if (this.format === 'name') print(`${qualifiedName(object)}\n`);
    else this.document(this.shown(object));
  }

  list(objects: readonly InputBase[], metadata: object): void {
    if (this.format === 'name') print(objects.map((object) => `${qualifiedName(object)}\n`).join(''));
    else
      this.document(
        listOf(
          objects.map((object) => this.shown(object)),
          metadata,
        ),
      );
  }

  document(document: object): void {
    const data = toJson(document);
    if (this.#fill !== undefined) print(this.#fill(data));
    else if (this.format === 'json') print(`${this.#json(data)}\n`);
    else print((this.#hasPrinted ? '---\n' : '') + writeDocuments([data]));
    this.#hasPrinted = true;
  }

  shown(object: InputBase): InputBase {
    return this.#showsManagedFields ? object : withoutManagedFields(object);
  }

  #json(data: Json): string {
    if (!this.#keepsOrder) return stringifyGoJson(data, 4);
    const { kind, apiVersion, ...rest } = data as Record<string, Json>;
    return stringifyOrderedGoJson({ kind: kind!, apiVersion: apiVersion!, ...rest }, 4);
  }
}
