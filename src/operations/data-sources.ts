// The data behind kubectl's --from-literal, --from-file and --from-env-file.
import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';

import { KeelsonError, ManifestError } from '../core/errors.js';
import { getOwn } from '../core/json/data.js';
import type { SourceLocation } from '../core/source.js';
import { decodeText } from '../core/text.js';
import { accessing, readAnyFile, statInput } from '../manifests/read-file.js';

/** The path of a file or a folder, or a file with the key to store it under. */
export type FileSource = string | { key: string; path: string };

/** Where the data of a ConfigMap or a Secret comes from. */
export interface DataSources {
  /** Text or bytes, by key. */
  literals?: Readonly<Record<string, string | Uint8Array>> | undefined;
  /** A file's key is its name, unless one is given. A folder stands for the regular files directly inside it. */
  files?: readonly FileSource[] | undefined;
  /** Files with a `KEY=VALUE` on each line. A key alone takes its value from the environment. */
  envFiles?: readonly string[] | undefined;
}

const KEY = /^(?!\.$|\.\.)[\w.-]{1,253}$/;
const KEY_RULE = 'a key takes only letters, digits, "-", "_" and "."';

/** Reads each key's bytes. No error quotes a value or an invalid key, since an invalid key may be part of a secret. */
export async function readData({
  literals = {},
  files = [],
  envFiles = [],
}: DataSources): Promise<Map<string, Buffer>> {
  if (![files, envFiles].every(Array.isArray) || Array.isArray(literals))
    throw new KeelsonError('files and envFiles must be lists, and literals a mapping');
  const data = new Map<string, Buffer>();
  const add = (key: string, value: string | Uint8Array, refuse: (problem: string) => never): void => {
    if (!KEY.test(key)) refuse(KEY_RULE);
    if (typeof value !== 'string' && !ArrayBuffer.isView(value))
      refuse(`the value of "${key}" is not set to text or bytes`);
    if (typeof value === 'string' && !value.isWellFormed())
      refuse(`the value of "${key}" has half of a surrogate pair`);
    if (data.has(key)) refuse(`the key "${key}" is given twice`);
    data.set(key, Buffer.from(value));
  };
  for (const [key, file] of files.flatMap(keysAndFiles)) add(key, await readAnyFile(file), refusalAt({ file }));
  for (const [key, value] of Object.entries(literals)) {
    const refuse = (problem: string): never => {
      throw new KeelsonError(`in the literals, ${problem}`);
    };
    add(key, value, refuse);
  }
  for (const file of envFiles) {
    const lines = decodeText(await readAnyFile(file), file).split(/\r\n?|\n/);
    for (const [index, line] of lines.map((each) => each.trimStart()).entries()) {
      if (line === '' || line.startsWith('#')) continue;
      const refuse = refusalAt({ file, line: index + 1 });
      const [, key = '', value = getOwn(process.env, key) ?? ''] = /^([^=]*)(?:=(.*))?$/s.exec(line)!;
      if (/^\d/.test(key)) refuse('the name of a variable cannot begin with a digit');
      // Node decodes the environment as UTF-8, and replaces each invalid byte with U+FFFD.
      if (key === line && value.includes('\ufffd'))
        refuse('this variable is not valid UTF-8 text; pass its value in a file');
      add(key, value, refuse);
    }
  }
  return data;
}

function keysAndFiles(source: FileSource): [key: string, file: string][] {
  const { key, path } = typeof source === 'string' ? { key: undefined, path: source } : source;
  // Users mistake `--from-file=KEY=PATH` for `KEY=VALUE`, so an error must not quote the path of a file with a key.
  const title = key === undefined ? path : `the file for the key "${key}"`;
  if (!statInput(path, title).isDirectory()) return [[key ?? basename(path), path]];
  if (key !== undefined) throw new ManifestError('a folder takes no key', { file: path });
  // As with kubectl, symbolic links and subfolders are skipped.
  const entries = accessing(path, () => readdirSync(path, { withFileTypes: true }));
  return entries.filter((entry) => entry.isFile()).map(({ name }) => [name, join(path, name)]);
}

function refusalAt(place: SourceLocation): (problem: string) => never {
  return (problem) => {
    throw new ManifestError(problem, place);
  };
}
