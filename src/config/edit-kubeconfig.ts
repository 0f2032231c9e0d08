// Changes to the text of a kubeconfig.
import { existsSync, readFileSync } from 'node:fs';

import { isMap, parseAllDocuments, Scalar } from 'yaml';

import { isJsonObject, type Json, jsonEqual, type JsonObject, type Path } from '../core/data.js';
import { stringifyJson } from '../core/stringify-json.js';
import { decodeText, encodeLike } from '../core/text.js';
import { replaceFiles } from '../files/replace-files.js';
import { parseAll } from '../yaml/parse.js';
import { stringify, writeDocuments } from '../yaml/stringify.js';
import type { Section } from './kubeconfig.js';

type Setting = [path: Path, value: string];

/** Changes a kubeconfig's text, or starts a file that only its owner can read. The caller holds the lock. */
export function rewriteKubeconfig(file: string, change: (text: string) => string): void {
  const bytes = existsSync(file) ? readFileSync(file) : new Uint8Array();
  const text = decodeText(bytes, file);
  const changed = change(text);
  if (changed !== text) replaceFiles(new Map([[file, encodeLike(bytes, changed)]]), { newMode: 0o600 });
}

/** With new settings for a user's auth-provider. */
export function withUserTokens(text: string, user: string, tokens: Record<string, string>): string {
  return edited(text, (config) =>
    settingsAt([...placeOf(config, 'user', user), 'user', 'auth-provider', 'config'], tokens),
  );
}

export function withCurrentContext(text: string, name: string): string {
  return edited(text, () => [[['current-context'], name]]);
}

/** With some fields of a context set, which is added if it is not there. */
export function withContext(text: string, name: string, fields: Record<string, string>): string {
  return edited(text, (config) => {
    const place = placeOf(config, 'context', name);
    return [...settingsAt(place, { name }), ...settingsAt([...place, 'context'], fields)];
  });
}

/** Where an entry is, or would be added. */
function placeOf(config: JsonObject, section: Section, name: string): Path {
  const list = config[`${section}s`];
  const names = Array.isArray(list) ? list.map((item) => (isJsonObject(item) ? item['name'] : undefined)) : [];
  return [`${section}s`, names.includes(name) ? names.indexOf(name) : names.length];
}

function settingsAt(path: Path, fields: Record<string, string>): Setting[] {
  return Object.entries(fields).map(([field, value]) => [[...path, field], value]);
}

/**
 * Comments stay, if the text can be edited in place. Where that would change anything else, as through an anchor, the
 * file is written anew, as kubectl always writes it.
 */
function edited(text: string, settingsFor: (config: JsonObject) => Setting[]): string {
  const [first = { apiVersion: 'v1', kind: 'Config' }, ...others] = parseAll(text);
  const settings = settingsFor(first as JsonObject);
  const wanted = [settings.reduce((data, [path, value]) => withValue(data, path, value), first), ...others];
  if (jsonEqual(wanted[0], first)) return text;
  const written = textFor(wanted, text.replaceAll('\r\n', '\n'), settings);
  return text.includes('\r\n') ? written.replaceAll('\n', '\r\n') : written;
}

function textFor(wanted: Json[], text: string, settings: Setting[]): string {
  if (wanted.length === 1 && text.trimStart().startsWith('{')) return `${stringifyJson(wanted[0], { indent: 2 })}\n`;
  try {
    const inPlace = editedInPlace(text, settings);
    if (jsonEqual(parseAll(inPlace), wanted)) return inPlace;
  } catch {
    // The library refuses some YAML that kubectl reads, and cannot set a path that leads through an alias or a null.
  }
  return writeDocuments(wanted);
}

function withValue(data: Json | undefined, [step, ...rest]: Path, value: string): Json {
  if (step === undefined) return value;
  if (typeof step === 'string') {
    const mapping = isJsonObject(data) ? data : {};
    return { ...mapping, [step]: withValue(mapping[step], rest, value) };
  }
  const list = Array.isArray(data) ? data : [];
  return list.toSpliced(step, 1, withValue(list[step], rest, value));
}

function editedInPlace(text: string, settings: Setting[]): string {
  const documents = parseAllDocuments(text, { uniqueKeys: false, logLevel: 'error' });
  const document = documents.find((each) => isMap(each.contents))!;
  for (const [path, value] of settings.filter(([at, wanted]) => document.getIn(at) !== wanted)) {
    // To kubectl, a namespace such as `no` needs quotes.
    const needsQuotes = stringify(value).startsWith('"');
    document.setIn(path, needsQuotes ? Object.assign(new Scalar(value), { type: Scalar.QUOTE_DOUBLE }) : value);
  }
  return documents.map((each) => each.toString({ lineWidth: 0, indentSeq: false })).join('');
}
