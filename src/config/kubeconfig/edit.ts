// Changes to the text of a kubeconfig.
import { existsSync, readFileSync } from 'node:fs';

import { isManifestError } from '../../core/errors.js';
import { isJsonObject, type Json, type JsonObject } from '../../core/json/data.js';
import type { FieldPath } from '../../core/json/field-path.js';
import { rewriteText } from '../../files/rewrite-text.js';
import { editYaml } from '../../yaml/edit/edit-yaml.js';
import { keepingLineEndings } from '../../yaml/edit/keep-layout.js';
import { parseAll } from '../../yaml/parse.js';
import { writeDocuments } from '../../yaml/stringify.js';
import type { Section } from './load.js';

type Setting = [path: FieldPath, value: string];

/** Changes a kubeconfig's text, or starts a file that only its owner can read. The caller holds the lock. */
export function rewriteKubeconfig(file: string, change: (text: string) => string): void {
  const read = (): Uint8Array => (existsSync(file) ? readFileSync(file) : new Uint8Array());
  rewriteText(file, change, { read, newMode: 0o600 });
}

/** The text with new tokens in the `config` of a user's auth-provider. */
export function withUserTokens(text: string, user: string, tokens: Record<string, string>): string {
  return edited(text, (config) =>
    settingsAt([...placeOf(config, 'user', user), 'user', 'auth-provider', 'config'], tokens),
  );
}

export function withCurrentContext(text: string, name: string): string {
  return edited(text, () => [[['current-context'], name]]);
}

/** The text with some fields of a context set. A context that does not exist is added. */
export function withContext(text: string, name: string, fields: Record<string, string>): string {
  return edited(text, (config) => {
    const place = placeOf(config, 'context', name);
    return [...settingsAt(place, { name }), ...settingsAt([...place, 'context'], fields)];
  });
}

/** The path of a named entry, or of the end of its list if there is no such entry. */
function placeOf(config: JsonObject, section: Section, name: string): FieldPath {
  const list = config[`${section}s`];
  const names = Array.isArray(list) ? list.map((item) => (isJsonObject(item) ? item['name'] : undefined)) : [];
  return [`${section}s`, names.includes(name) ? names.indexOf(name) : names.length];
}

function settingsAt(path: FieldPath, fields: Record<string, string>): Setting[] {
  return Object.entries(fields).map(([field, value]) => [[...path, field], value]);
}

/**
 * Sets values in the text and keeps its comments. If an edit in place would change anything else, as through a YAML
 * anchor, the whole file is serialised again without comments, as kubectl always does.
 */
function edited(text: string, settingsFor: (config: JsonObject) => Setting[]): string {
  const [first, ...others] = parseAll(text);
  const change = (config: JsonObject): JsonObject => {
    if (first === undefined) Object.assign(config, { apiVersion: 'v1', kind: 'Config' });
    for (const [path, value] of settingsFor(config)) withValue(config, path, value);
    return config;
  };
  try {
    return editYaml(text, undefined, change);
  } catch (error) {
    if (!isManifestError(error)) throw error;
    return keepingLineEndings(text, () => writeDocuments([change((first ?? {}) as JsonObject), ...others]));
  }
}

/** Sets a value in `data` itself, and makes the mappings and lists that are missing on the way. */
function withValue(data: Json | undefined, [step, ...rest]: FieldPath, value: string): Json {
  if (step === undefined) return value;
  if (typeof step === 'string') {
    const mapping = isJsonObject(data) ? data : {};
    mapping[step] = withValue(mapping[step], rest, value);
    return mapping;
  }
  const list = Array.isArray(data) ? data : [];
  list[step] = withValue(list[step], rest, value);
  return list;
}
