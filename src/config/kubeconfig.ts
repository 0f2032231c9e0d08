import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';

import { getOwn, isJsonObject, type Json, type JsonObject } from '../core/data.js';
import { codeOf, ConfigError, messageOf } from '../core/errors.js';
import { describeFileError } from '../core/system-error.js';
import { parse } from '../yaml/parse.js';

/** One cluster, user or context of a kubeconfig. Its errors name the file and the entry, and never a value. */
export class Entry {
  readonly #fields: JsonObject;
  readonly #file: string;
  readonly #title: string;

  constructor(fields: JsonObject, file: string, title: string) {
    this.#fields = fields;
    this.#file = file;
    this.#title = title;
  }

  /** This entry with some fields changed. A relative path among them must have been resolved. */
  with(changes: JsonObject): Entry {
    return new Entry({ ...this.#fields, ...changes }, this.#file, this.#title);
  }

  has(field: string): boolean {
    return this.#get(field) !== undefined;
  }

  text(field: string): string | undefined {
    const value = this.#get(field);
    return value === undefined || typeof value === 'string' ? value : this.fail(`${field} must be a string`);
  }

  texts(field: string): string[] {
    const value = this.#get(field) ?? [];
    const isList = Array.isArray(value) && value.every((item) => typeof item === 'string');
    return isList ? value : this.fail(`${field} must be a list of strings`);
  }

  /** A mapping from names to lists of strings. */
  textsByName(field: string): [string, string[]][] {
    const value = this.#get(field) ?? {};
    if (!isJsonObject(value)) this.fail(`${field} must be a mapping`);
    const inner = new Entry(value, this.#file, `${this.#title}: ${field}`);
    return Object.keys(value).map((name) => [name, inner.texts(name)]);
  }

  flag(field: string): boolean {
    const value = this.#get(field) ?? false;
    return typeof value === 'boolean' ? value : this.fail(`${field} must be true or false`);
  }

  /** A relative path starts at the file that defined the entry. */
  path(field: string): string | undefined {
    const path = this.text(field);
    return path === undefined ? undefined : resolve(dirname(this.#file), path);
  }

  /** The bytes of `FIELD-data`, or else of the file that `FIELD` names. */
  bytes(field: string): Buffer | undefined {
    const base64 = this.text(`${field}-data`);
    const path = this.path(field);
    if (base64 !== undefined) return Buffer.from(base64, 'base64');
    try {
      return path === undefined ? undefined : readFileSync(path);
    } catch (error) {
      return this.fail(`cannot read its ${field} ${path}: ${describeFileError(error)}`);
    }
  }

  fail(problem: string): never {
    throw new ConfigError([this.#file, this.#title, problem].filter(Boolean).join(': '));
  }

  /** Go cannot tell an empty field from an absent one, and kubeconfigs rely on that. */
  #get(field: string): Json | undefined {
    const value = getOwn(this.#fields, field);
    return value === null || value === '' ? undefined : value;
  }
}

export type Section = 'cluster' | 'user' | 'context';

export interface Kubeconfig extends Record<Section, Map<string, Entry>> {
  /** The files that were read. */
  files: string[];
  currentContext: string | undefined;
}

/** The files that a kubeconfig is looked for in, when none is named. */
export function defaultKubeconfigPaths(): string[] {
  const listed = checkedPath(process.env['KUBECONFIG'] ?? '', 'KUBECONFIG')
    .split(delimiter)
    .filter((path) => path !== '');
  return listed.length > 0 ? listed : [join(homedir(), '.kube', 'config')];
}

/** A kubeconfig's text is easily given for its path, and an error about that path would print its credentials. */
export function checkedPath(path: string, source: string): string {
  if (!/[\n{]|: /.test(path) && !/^[A-Za-z\d+/=]{200,}$/.test(path)) return path;
  if (existsSync(path)) return path;
  throw new ConfigError(`${source} seems to hold the text of a kubeconfig, but must be the path of one`);
}

/** Merges files as kubectl does: the first to define a name supplies the whole entry. */
export function loadKubeconfig(paths: readonly string[], { mustExist }: { mustExist: boolean }): Kubeconfig {
  const merged: Kubeconfig = {
    files: [],
    currentContext: undefined,
    cluster: new Map(),
    user: new Map(),
    context: new Map(),
  };
  for (const file of paths) {
    const document = readDocument(file, mustExist);
    if (document === undefined) continue;
    merged.files.push(file);
    merged.currentContext ??= new Entry(document, file, 'the top level').text('current-context');
    for (const section of ['cluster', 'user', 'context'] as const) {
      for (const [name, entry] of entriesOf(document, section, file)) {
        if (!merged[section].has(name)) merged[section].set(name, entry);
      }
    }
  }
  return merged;
}

function readDocument(file: string, mustExist: boolean): JsonObject | undefined {
  let bytes: Buffer;
  try {
    bytes = readFileSync(file);
  } catch (cause) {
    if (!mustExist && codeOf(cause) === 'ENOENT') return undefined;
    throw new ConfigError(`${file}: cannot read this kubeconfig: ${describeFileError(cause)}`, { cause });
  }
  let document: Json;
  try {
    document = parse(bytes, { file }) ?? {};
  } catch (cause) {
    throw new ConfigError(messageOf(cause), { cause });
  }
  if (!isJsonObject(document)) throw new ConfigError(`${file}: a kubeconfig must be a mapping`);
  return document;
}

function entriesOf(document: JsonObject, section: Section, file: string): [string, Entry][] {
  const items = document[`${section}s`] ?? [];
  if (!Array.isArray(items)) throw new ConfigError(`${file}: ${section}s must be a list`);
  return items.map((item, index) => {
    const name = isJsonObject(item) ? (item['name'] ?? '') : undefined;
    const fields = isJsonObject(item) ? (item[section] ?? {}) : undefined;
    if (typeof name !== 'string' || !isJsonObject(fields)) {
      throw new ConfigError(`${file}: ${section}s[${index}] must have a string "name" and a mapping "${section}"`);
    }
    return [name, new Entry(fields, file, `${section} ${JSON.stringify(name)}`)];
  });
}
