// Shows a Secret's values as text, for an edit.
import { isUtf8 } from 'node:buffer';

import { KeelsonError } from '../../core/errors.js';
import type { JsonObject } from '../../core/json/data.js';
import type { KubeObjectInput } from '../../core/object.js';
import { isSecret } from '../../core/redaction.js';
import { mappingIn } from '../client-side/string-data.js';

/** Moves each value that is text into `stringData`. Any other stays in `data`, in base64. */
export function decodedSecret(object: KubeObjectInput): KubeObjectInput {
  if (!isSecret(object)) return object;
  const { data: _data, ...rest } = object;
  const values = Object.entries(mappingIn(object, 'data')).map(([key, base64]) => {
    const bytes = Buffer.from((base64 ?? '') as string, 'base64');
    return { key, base64, text: isUtf8(bytes) ? bytes.toString() : undefined };
  });
  const binary = values.filter(({ text }) => text === undefined).map(({ key, base64 }) => [key, base64] as const);
  const texts = values.filter(({ text }) => text !== undefined).map(({ key, text }) => [key, text] as const);
  return {
    ...rest,
    ...(binary.length > 0 && { data: Object.fromEntries(binary) }),
    stringData: Object.fromEntries(texts),
  };
}

/** Moves `stringData` into `data`, as the server would, so that the Secret can be compared with the one that it holds. */
export function encodedSecret(object: KubeObjectInput): KubeObjectInput {
  if (!isSecret(object) || !('stringData' in object)) return object;
  const { stringData, data: _data, ...rest } = object;
  if (typeof stringData !== 'object' || Array.isArray(stringData))
    throw new KeelsonError('stringData must be a mapping');
  const encoded = Object.entries(mappingIn(object, 'stringData')).map(([key, text]) => {
    if (typeof text !== 'string')
      throw new KeelsonError(`the value of ${JSON.stringify(key)} must be a string; quote it`);
    return [key, Buffer.from(text).toString('base64')] as const;
  });
  const data: JsonObject = { ...mappingIn(object, 'data'), ...Object.fromEntries(encoded) };
  return Object.keys(data).length > 0 ? { ...rest, data } : rest;
}
