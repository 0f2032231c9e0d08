// ConfigMaps and Secrets.
import { getOwn, isJsonObject } from '../../core/json/data.js';
import { byteLength } from '../../core/text.js';
import type { Field } from '../field.js';
import { all, defaultsTo, each, fields, immutable, type Rule } from '../rules/combinators.js';
import { DATA_KEY, keyHasFormat } from '../rules/formats.js';
import type { Family } from './kind-rules.js';

const MAX_DATA_BYTES = 1024 * 1024;
const FROZEN = 'cannot be changed, since the object is marked immutable; give the new one another name';

const entries: Rule = each(keyHasFormat(DATA_KEY));

/** Once an object is marked `immutable`, neither the mark nor its data may change. */
const frozen: Rule = (field) => {
  if (wasImmutable(field) && !field.equals(field.old!)) field.refuse(FROZEN, 'immutable');
};

/** The server tells an empty `binaryData` from none here. It does not for `data`, which has `{}` as its default. */
const staysAbsent: Rule = (field) => {
  if (wasImmutable(field) && field.isSet && field.isEmpty && !field.old!.isSet) field.refuse(FROZEN, 'immutable');
};

/** What each of Kubernetes' own types of Secret must hold. */
const SECRET_TYPES: Readonly<Record<string, Rule>> = {
  'kubernetes.io/service-account-token': (secret) => {
    const name = secret.at('metadata', 'annotations', 'kubernetes.io/service-account.name');
    if (name.isEmpty) requireForType(name);
  },
  'kubernetes.io/dockercfg': holds('.dockercfg', isJsonMapping, 'is not a JSON object'),
  'kubernetes.io/dockerconfigjson': holds('.dockerconfigjson', isJsonMapping, 'is not a JSON object'),
  'kubernetes.io/basic-auth': (secret) => {
    if (!entryOf(secret, 'username').isSet) holds('password')(secret);
  },
  'kubernetes.io/ssh-auth': holds('ssh-privatekey', (bytes) => bytes !== '', 'may not be empty'),
  'kubernetes.io/tls': all(holds('tls.crt'), holds('tls.key')),
};

export const CONFIGURATION: Family = {
  ConfigMap: {
    hasQualifiedFinalizers: true,
    validate: fields(
      { immutable: frozen, data: [entries, frozen], binaryData: [entries, frozen, staysAbsent] },
      (configMap) => {
        const [data, binaryData] = [configMap.at('data'), configMap.at('binaryData')];
        for (const entry of data.parts)
          if (binaryData.at(entry.key).isSet) entry.given(binaryData.at(entry.key)).refuse('is in binaryData too');
        const sizes = [
          ...data.parts.map(({ text }) => byteLength(text)),
          ...binaryData.parts.map((entry) => decodedBytes(entry).length),
        ];
        checkSize(data.isEmpty ? binaryData : data, sizes);
      },
    ),
  },
  Secret: {
    hasQualifiedFinalizers: true,
    defaults: fields({ type: defaultsTo('Opaque') }),
    validate: fields({ type: immutable, immutable: frozen, data: entries, stringData: entries }, (secret) => {
      const sizes = [...keysOf(secret)].map((key) => bytesOf(entryOf(secret, key))!.length);
      checkSize(mappingOf(secret), sizes);
      getOwn(SECRET_TYPES, secret.at('type').text)?.(secret);
      if (wasImmutable(secret)) checkSameData(secret, secret.old!);
    }),
  },
};

function wasImmutable(field: Field): boolean {
  return field.root.old?.at('immutable').isTrue === true;
}

function checkSize(data: Field, sizes: readonly number[]): void {
  const bytes = sizes.reduce((sum, size) => sum + size, 0);
  if (bytes > MAX_DATA_BYTES) data.refuse(`the values take ${bytes} bytes in all, and may take ${MAX_DATA_BYTES}`);
}

function checkSameData(secret: Field, old: Field): void {
  for (const key of new Set([...keysOf(secret), ...keysOf(old)])) {
    const entry = entryOf(secret, key);
    if (bytesOf(entry) !== bytesOf(entryOf(old, key))) entry.refuse(FROZEN, 'immutable');
  }
}

function holds(key: string, accepts: (bytes: string) => boolean = () => true, problem: string = ''): Rule {
  return (secret) => {
    const entry = entryOf(secret, key);
    if (!entry.isSet) requireForType(entry);
    else if (!accepts(bytesOf(entry)!)) entry.refuse(problem);
  };
}

function requireForType(field: Field): void {
  field.given(field.root.at('type')).refuse(`is required in a Secret of type ${field.root.at('type').text}`);
}

function keysOf(secret: Field): Set<string> {
  return new Set([...secret.at('data').parts, ...secret.at('stringData').parts].map(({ key }) => String(key)));
}

/** The mapping in which a Secret's author would add a key. */
function mappingOf(secret: Field): Field {
  return secret.at(!secret.at('data').isSet && secret.at('stringData').isSet ? 'stringData' : 'data');
}

/** The server writes `stringData` over `data`. */
function entryOf(secret: Field, key: string): Field {
  const entry = secret.at('stringData', key);
  return entry.isSet ? entry : mappingOf(secret).at(key);
}

/** The value of a Secret's entry, with one character for each byte. */
function bytesOf(entry: Field): string | undefined {
  if (!entry.isSet) return undefined;
  if (entry.parent!.key === 'data') return decodedBytes(entry);
  return Array.from(new TextEncoder().encode(entry.text), (byte) => String.fromCharCode(byte)).join('');
}

/** A `[]byte` is base64, or else a list of numbers. */
function decodedBytes({ text, parts }: Field): string {
  return atob(text) + parts.map(({ number }) => String.fromCharCode(number)).join('');
}

function isJsonMapping(bytes: string): boolean {
  try {
    const value: unknown = JSON.parse(bytes);
    // Go reads `null` into a map without complaint.
    return value === null || isJsonObject(value);
  } catch {
    return false;
  }
}
