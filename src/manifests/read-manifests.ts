// Reads the `-f` inputs of a command, as kubectl's `resource.Builder` does with `FilenameParam`.
import { existsSync, readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';

import { isNetworkError, ManifestError } from '../core/errors.js';
import { compareBytewise } from '../core/json/data.js';
import type { Manifests } from '../core/object.js';
import { checkOptions } from '../core/options.js';
import { download } from './download.js';
import { glob } from './glob.js';
import { parseManifests } from './parse-manifests.js';
import { accessing, readAnyFile, readInputFile, readInputStream, statInput } from './read-file.js';

/** The options of `readManifests`. */
export interface ReadManifestsOptions {
  /** Also reads the folders inside a folder. */
  recursive?: boolean | undefined;
  /** Where relative paths start. By default the working directory. */
  cwd?: string | undefined;
  /** What the path `-` reads. By default the process's standard input. */
  stdin?: AsyncIterable<Uint8Array | string> | undefined;
  /** Aborting it stops a download. */
  signal?: AbortSignal | undefined;
}

/** One file, stream or URL of an input. */
export interface InputFile {
  file: string;
  /** A file of a folder is read only by this call, so that one that is unreadable need not stop the others. */
  read: () => Uint8Array;
}

export const MANIFEST_NAME: RegExp = /\.(?:yaml|yml|json)$/;
export const WEB_ADDRESS: RegExp = /^https?:\/\//;

/**
 * Reads the objects in files, folders and URLs, as `kubectl apply -f` would. A folder gives its `.yaml`, `.yml` and `.json`
 * files, in order of name. Any fault is a `ManifestError` that names its file and line.
 *
 * @example
 * await apply(kube, await readManifests(['k8s/']));
 */
export async function readManifests(
  paths: string | readonly string[],
  options: ReadManifestsOptions = {},
): Promise<Manifests> {
  checkOptions('readManifests', options, ['recursive', 'cwd', 'stdin', 'signal']);
  const all: (Manifests & { file: string })[] = [];
  for await (const { file, read } of filesOf(paths, options)) all.push({ ...parseManifests(read(), { file }), file });
  const emptySources = all.filter(({ objects }) => objects.length === 0).map(({ file }) => file);
  return {
    objects: all.flatMap(({ objects }) => objects),
    sources: all.flatMap(({ sources }) => sources),
    warnings: all.flatMap(({ warnings }) => warnings),
    ...(emptySources.length > 0 && { emptySources }),
  };
}

/** The files that some paths name, in the order in which they are read. A path that names none is an error. */
export async function* filesOf(
  paths: string | readonly string[],
  options: ReadManifestsOptions,
): AsyncGenerator<InputFile> {
  for (const path of [paths].flat().flatMap((each) => expanded(each, options))) yield* await filesAt(path, options);
}

/** As in kubectl, a path that does not exist is tried as a glob pattern. */
function expanded(path: string, { cwd = '' }: ReadManifestsOptions): string[] {
  const matches = path === '-' || WEB_ADDRESS.test(path) || existsSync(resolve(cwd, path)) ? [] : glob(path, cwd);
  return matches.length === 0 ? [path] : matches;
}

async function filesAt(
  path: string,
  { recursive = false, cwd = '', stdin, signal }: ReadManifestsOptions,
): Promise<InputFile[]> {
  if (path === '') throw new ManifestError('a path is empty');
  if (path === '-') return [inMemory(await readInputStream(stdin ?? process.stdin, '<stdin>'), '<stdin>')];
  if (WEB_ADDRESS.test(path)) return [await readUrl(path, signal)];

  const stats = statInput(resolve(cwd, path), path);
  if (!stats.isDirectory()) return [inMemory(await readAnyFile(resolve(cwd, path), path), path)];
  const files = manifestsIn(path, cwd, recursive);
  if (files.length === 0) throw new ManifestError('this folder has no .yaml, .yml or .json file', { file: path });
  return files.map((file) => ({ file, read: () => readInputFile(resolve(cwd, file), file) }));
}

function inMemory(bytes: Uint8Array, file: string): InputFile {
  return { file, read: () => bytes };
}

async function readUrl(address: string, signal: AbortSignal | undefined): Promise<InputFile> {
  // Messages leave out the URL's user and query, since either may hold a credential.
  const file = address.replace(/\/\/[^/]*@/, '//').replace(/[?#].*/s, '');
  const bytes = await download(address, signal).catch((cause: unknown) => {
    throw isNetworkError(cause) ? new ManifestError(cause.message, { file }, { cause }) : cause;
  });
  return inMemory(bytes, file);
}

/**
 * Lists a folder's manifest files. As in kubectl, symbolic links to folders are not followed, so there are no loops.
 */
export function manifestsIn(folder: string, cwd: string, recursive: boolean): string[] {
  return accessing(folder, () => readdirSync(resolve(cwd, folder), { withFileTypes: true }))
    .sort((a, b) => compareBytewise(a.name, b.name))
    .flatMap((entry) => {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) return recursive ? manifestsIn(path, cwd, true) : [];
      return MANIFEST_NAME.test(entry.name) ? [path] : [];
    });
}
