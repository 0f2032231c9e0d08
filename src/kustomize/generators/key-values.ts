import { decodeText } from '../../core/text.js';
import { errorAt, type Place } from '../../yaml/nodes.js';
import type { Located } from '../config/decode.js';
import type { GeneratorConfig } from '../config/shapes.js';
import type { Root } from '../root.js';

export interface KeyValue {
  /** A file's bytes are kept as they are. */
  value: string | Uint8Array;
  place: Place;
  /** Those that were taken off a literal's value. */
  quotes?: 'single' | 'double' | undefined;
}

/** The data of a ConfigMap or a Secret. No error quotes a value. */
export async function readKeyValues(
  { envs, env, literals, files }: GeneratorConfig,
  root: Root,
): Promise<Map<string, KeyValue>> {
  const pairs = new Map<string, KeyValue>();
  const add = (key: string, value: KeyValue['value'], place: Place, quotes?: KeyValue['quotes']): void => {
    if (pairs.has(key)) throw errorAt(place, `the key ${JSON.stringify(key)} is given twice`);
    pairs.set(key, { value, place, quotes });
  };

  for (const path of env.text === '' ? envs : [...envs, env]) {
    const { file, content } = await root.readFile(path);
    for (const [key, value] of parseEnv(typeof content === 'string' ? content : decodeText(content, file)))
      add(key, value, path.place);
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
    add(key, (await root.readFile({ text: path, place: source.place })).content, source.place);
  }
  return pairs;
}

/** A value is the rest of its line, with any quotes, spaces and `#`. A key alone has the empty value. */
function parseEnv(text: string): [string, string][] {
  return text
    .replace(/^\ufeff/, '')
    .split('\n')
    .flatMap((raw) => {
      const line = raw.replace(/\r$/, '').trimStart();
      const equals = line.includes('=') ? line.indexOf('=') : line.length;
      return equals === 0 || line.startsWith('#') ? [] : [[line.slice(0, equals), line.slice(equals + 1)]];
    });
}

function splitFileSource({ text, place }: Located): [key: string, path: string] {
  const [first = '', second, third] = text.split('=');
  if (second === undefined) return [first.slice(first.lastIndexOf('/') + 1), first];
  if (first === '' || second === '' || third !== undefined)
    throw errorAt(place, 'a file must be given as path, or as key=path');
  return [first, second];
}
