// Finds, reads and merges kubeconfig files, by clientcmd's loading rules (`ClientConfigLoadingRules`).
import { existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';

import { codeOf, ConfigError, messageOf } from '../../core/errors.js';
import { isJsonObject, type Json, type JsonObject } from '../../core/json/data.js';
import { toJson } from '../../core/json/to-json.js';
import { didYouMean } from '../../core/suggest.js';
import { describeFileError } from '../../core/system-error.js';
import { parseAll } from '../../yaml/parse.js';
import type { KubeconfigOptions } from '../options.js';
import { homeFolder } from '../user-folders.js';
import { Entry } from './entry.js';

export type Section = 'cluster' | 'user' | 'context';

export interface Kubeconfig extends Record<Section, Map<string, Entry>> {
  /** How errors name this kubeconfig: by the files that were read, or else by those that were looked for. */
  title: string;
  exists: boolean;
  currentContext: string | undefined;
  /** Each file's whole content, in order. */
  documents: Entry[];
}

/**
 * The paths in `KUBECONFIG`, or else `~/.kube/config`. The list is empty if there is neither that variable nor a home
 * folder.
 */
export function defaultKubeconfigPaths(): string[] {
  const listed = checkedPath(process.env['KUBECONFIG'] ?? '', 'KUBECONFIG')
    .split(delimiter)
    .filter((path) => path !== '');
  const home = homeFolder();
  return listed.length > 0 || home === undefined ? listed : [join(home, '.kube', 'config')];
}

/**
 * Refuses a path that looks like a kubeconfig's content. An ordinary "file not found" error would print the credentials
 * in it.
 */
export function checkedPath(path: string, source: string): string {
  if (!/[\n{]|: /.test(path) && !/^[A-Za-z\d+/=]{200,}$/.test(path)) return path;
  if (existsSync(path)) return path;
  throw new ConfigError(`${source} seems to hold the text of a kubeconfig, but must be the path of one`);
}

/** Reads the kubeconfig that is given, or else the usual files. */
export function loadKubeconfig({ kubeconfig }: KubeconfigOptions): Kubeconfig {
  if (kubeconfig !== undefined && typeof kubeconfig !== 'string') {
    const document = kubeconfig instanceof Uint8Array ? null : toJson(kubeconfig);
    if (!isJsonObject(document)) throw new ConfigError('the kubeconfig option must be a path, or a plain object');
    return merged([['', document]], 'the kubeconfig option');
  }
  const paths =
    kubeconfig === undefined ? defaultKubeconfigPaths() : [checkedPath(kubeconfig, 'the kubeconfig option')];
  if (paths.length === 0) return merged([], '~/.kube/config (this user has no home folder; set KUBECONFIG or HOME)');
  const found = paths.flatMap((file): [string, JsonObject][] => {
    const document = readDocument(file, kubeconfig !== undefined);
    return document === undefined ? [] : [[file, document]];
  });
  return merged(found, found.length === 0 ? paths.join(' or ') : found.map(([file]) => file).join(', '));
}

/** As with kubectl, the first document to define a name supplies the whole entry. */
function merged(documents: [file: string, document: JsonObject][], title: string): Kubeconfig {
  const config: Kubeconfig = {
    title,
    exists: documents.length > 0,
    currentContext: undefined,
    documents: [],
    cluster: new Map(),
    user: new Map(),
    context: new Map(),
  };
  for (const [file, document] of documents) {
    const top = new Entry(document, { file }, file === '' ? title : '');
    config.documents.push(top);
    config.currentContext ??= top.text('current-context');
    for (const section of ['cluster', 'user', 'context'] as const) {
      for (const item of top.inners(`${section}s`)) {
        const name = item.text('name') ?? '';
        const entry = item.inner(section).named(name, `${section} ${JSON.stringify(name)}`);
        if (!config[section].has(name)) config[section].set(name, entry);
      }
    }
  }
  return config;
}

export function readDocument(file: string, mustExist: boolean): JsonObject | undefined {
  let bytes: Buffer;
  try {
    bytes = readFileSync(file);
  } catch (cause) {
    if (!mustExist && codeOf(cause) === 'ENOENT') return undefined;
    throw new ConfigError(`${file}: cannot read this kubeconfig: ${describeFileError(cause)}`, { cause });
  }
  return parseDocument(bytes, file);
}

export function parseDocument(content: string | Buffer, file: string): JsonObject {
  let document: Json;
  try {
    // kubectl reads no further than the first document.
    document = parseAll(content, { file })[0] ?? {};
  } catch (cause) {
    throw new ConfigError(messageOf(cause), { cause });
  }
  if (!isJsonObject(document)) throw new ConfigError(`${file}: a kubeconfig must be a mapping`);
  return document;
}

/** Finds a cluster, user or context by name, or throws with a suggestion. With no name, it returns an empty entry. */
export function lookUp(config: Kubeconfig, section: Section, name: string | undefined): Entry {
  if (name === undefined) return new Entry({}, { file: '' }, `the ${section}`);
  const entry = config[section].get(name);
  if (entry !== undefined) return entry;
  const hint = didYouMean(name, [...config[section].keys()]);
  throw new ConfigError(`${config.title}: there is no ${section} ${JSON.stringify(name)}${hint}`);
}
