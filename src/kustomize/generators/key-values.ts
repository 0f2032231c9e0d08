// kustomize's `KvLoader`: reads a generator's `envs`, `literals` and `files`.
import { isManifestError } from '../../core/errors.js';
import { decodeText } from '../../core/text.js';
import { errorAt, locate, type Place } from '../../yaml/nodes.js';
import { SourceText } from '../../yaml/read/source-text.js';
import type { Located } from '../config/decode.js';
import type { GeneratorConfig } from '../config/shapes.js';
import type { LoadedFile, Loader } from '../loader/loader.js';
import { historyOf } from '../resource/history.js';

export interface KeyValue {
  /** Text for a literal or a line of an env file, and the undecoded content for a file. */
  value: string | Uint8Array;
  place: Place;
  /** The quotes that were stripped from a literal's value, which `keepQuotes` puts back. */
  quotes?: 'single' | 'double' | undefined;
}

/**
 * Reads the data of a ConfigMap or a Secret. Errors quote no value, and no key either, since a "key" may really be a
 * stray line of a secret value.
 */
export async function readKeyValues(
  kind: 'ConfigMap' | 'Secret',
  { envs, env, literals, files }: GeneratorConfig,
  loader: Loader,
): Promise<Map<string, KeyValue>> {
  const pairs = new Map<string, KeyValue>();
  const add = (key: string, value: KeyValue['value'], place: Place, quotes?: KeyValue['quotes']): void => {
    const first = pairs.get(key);
    if (first !== undefined) {
      const { file, line } = locate(first.place);
      throw errorAt(place, `this key is given twice${line === undefined ? '' : `, first at ${file}:${line}`}`);
    }
    pairs.set(key, { value, place, quotes });
  };
  // An entry with "=" may be a secret literal that was put in the wrong list, so a Secret's error does not repeat it.
  const read = (path: string, { text, place }: Located): Promise<LoadedFile> =>
    loader.readFile({ text: path, place }).catch((error: unknown) => {
      if (kind !== 'Secret' || !text.includes('=') || !isManifestError(error)) throw error;
      throw errorAt(place, 'this names no file that the kustomization can read; a key=value belongs under "literals"');
    });

  for (const path of env.text === '' ? envs : [...envs, env]) {
    const { file, content, origin } = await read(path.text, path);
    // Strip one byte order mark from a string. `decodeText` does the same for bytes.
    const source = new SourceText(
      typeof content === 'string' ? content.replace(/^\ufeff/, '') : decodeText(content, file),
      file,
      origin,
    );
    for (const [key, value, offset] of parseEnv(source.text)) add(key, value, { source, offset });
  }
  for (const { text, place } of literals) {
    const equals = text.indexOf('=');
    if (equals < 1) throw errorAt(place, 'a literal must have the form key=value');
    const written = text.slice(equals + 1);
    const [, quote, value = written] = /^(["'])(.*)\1$/s.exec(written) ?? [];
    add(text.slice(0, equals), value, place, quote === undefined ? undefined : quote === '"' ? 'double' : 'single');
  }
  for (const source of files) {
    const [key, path] = splitFileSource(source);
    const { file, content, origin } = await read(path, source);
    // The whole file is the value, so its history ends at the file's first line.
    const firstLine = { source: new SourceText('\n', file, origin), offset: 0 };
    add(key, content, { ...historyOf(source.place), earlier: [firstLine] });
  }
  return pairs;
}

/**
 * Parses an env file. A value is the rest of its line, including quotes, spaces and `#`. A key alone has an empty
 * value.
 */
function parseEnv(text: string): [key: string, value: string, offset: number][] {
  return [...text.matchAll(/[^\n]+/g)].flatMap(({ 0: raw, index }) => {
    const line = raw.replace(/\r$/, '').replace(/^\p{White_Space}+/u, '');
    const equals = line.includes('=') ? line.indexOf('=') : line.length;
    return equals === 0 || line.startsWith('#') ? [] : [[line.slice(0, equals), line.slice(equals + 1), index]];
  });
}

function splitFileSource({ text, place }: Located): [key: string, path: string] {
  const [first = '', second, third] = text.split('=');
  if (second === undefined) return [first.slice(first.lastIndexOf('/') + 1), first];
  if (first === '' || second === '' || third !== undefined)
    throw errorAt(place, 'a file must be given as path, or as key=path');
  return [first, second];
}
