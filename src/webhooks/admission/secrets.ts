// Keeps the values of a Secret under review out of what its hook says and throws.
import { secretMasker } from '../../client/requests/mask-secrets.js';
import { asError, KeelsonError } from '../../core/errors.js';
import type { Json, JsonObject } from '../../core/json/data.js';

export function valuesOf(secret: JsonObject | undefined): Json[] {
  return [secret?.['data'], secret?.['stringData']].flatMap((values) =>
    Object.values<Json>((values ?? {}) as JsonObject),
  );
}

/** Masks the values in a text, whether they stand there plainly or in base64. */
export function maskerOf(values: Json[]): (text: string) => string {
  return secretMasker({ data: values });
}

/**
 * Stands in for what a hook threw, with the same stack frames. Masking would not do: `JSON.parse` quotes a part of its
 * input, and `new URL` keeps its input in a property.
 */
export function withheld(thrown: unknown): Error {
  const { name, message, stack = '' } = asError(thrown);
  const type = /^\w*Error$/.test(name) ? name : 'an error';
  const error = new KeelsonError(`it threw ${type}, whose message is left out since it may hold a Secret's value`);
  const heading = stack.indexOf(`: ${message}\n`);
  const frames = heading < 0 ? [] : (stack.slice(heading + message.length + 2).match(/^ +at .*/gm) ?? []);
  error.stack = [`${error.name}: ${error.message}`, ...frames].join('\n');
  return error;
}
