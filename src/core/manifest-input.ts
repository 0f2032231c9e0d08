import { KeelsonError, ManifestError, messageOf } from './errors.js';
import { isJsonObject, type JsonObject } from './json/data.js';
import type { FieldPath } from './json/field-path.js';
import { toJson } from './json/to-json.js';
import type { KubeObjectInput, Manifests, ReadonlyInput } from './object.js';
import { parseSelector } from './selectors/parse-selector.js';
import { formatSelector, meetsAll, type Selector } from './selectors/selector.js';
import type { SourceLocation } from './source.js';

/** What `readManifests` or `build` gives, or a plain array of objects. */
export type ApplyInput =
  | Pick<Manifests, 'objects' | 'sources' | 'emptySources'>
  | readonly (ReadonlyInput | KubeObjectInput)[];

/** One object of the input, checked and copied as plain data. */
export interface Given {
  object: KubeObjectInput;
  source: SourceLocation | undefined;
}

/** A value of the input that is no named object of some kind. `path` leads to the field that is at fault. */
export interface Malformed {
  problem: string;
  path: FieldPath;
}

/** Checks the whole input before anything is sent, so that a malformed object applies nothing. */
export function checkInput(
  input: ApplyInput,
  selector: Selector | undefined,
  { takesGenerateName = false }: { takesGenerateName?: boolean } = {},
): Given[] {
  const entries = entriesOf(input, takesGenerateName);
  const requirements = parseSelector(formatSelector(selector ?? ''));
  return entries
    .map((entry) => {
      if ('problem' in entry) throw new ManifestError(entry.problem, entry.source);
      return entry;
    })
    .filter(({ object }) => meetsAll(requirements, object.metadata.labels ?? {}));
}

/** Each object of the input, or what is wrong with it. */
export function entriesOf(
  input: ApplyInput,
  takesGenerateName: boolean,
): (Given | (Malformed & Pick<Given, 'source'>))[] {
  const given: unknown = Array.isArray(input) ? { objects: input } : input;
  const { objects, sources = [] } = (given ?? {}) as Partial<Manifests>;
  if (!Array.isArray(objects))
    throw new KeelsonError('expected an array of objects, or the awaited result of readManifests or build');
  return objects.map((each, index) => {
    // After a caller has filtered the objects alone, a source would name another object's file.
    const source = sources.length === objects.length ? sources[index] : undefined;
    const entry = { ...checked(each, takesGenerateName), source };
    if ('problem' in entry && source === undefined) entry.problem = `object ${index + 1}: ${entry.problem}`;
    return entry;
  });
}

function checked(given: unknown, takesGenerateName: boolean): Pick<Given, 'object'> | Malformed {
  let object;
  try {
    object = toJson(given);
  } catch (error) {
    return { problem: messageOf(error), path: [] };
  }
  if (!isJsonObject(object)) return { problem: 'not an object', path: [] };
  const { apiVersion, kind, metadata } = object;
  if (!isFilledText(kind)) return { problem: 'this object has no kind', path: ['kind'] };
  if (!isFilledText(apiVersion)) return { problem: `this ${kind} has no apiVersion`, path: ['apiVersion'] };
  const { name, generateName } = isJsonObject(metadata) ? metadata : ({} as JsonObject);
  const path = ['metadata', 'name'];
  if (typeof name === 'number' || typeof name === 'boolean')
    return { problem: `the name of this ${kind} is the ${typeof name} ${name}; put it in quotes`, path };
  const isGenerated = !name && isFilledText(generateName);
  // The server names a new LimitRange that has no name.
  if (takesGenerateName && !name && apiVersion === 'v1' && kind === 'LimitRange' && isJsonObject(metadata ?? {}))
    return { object: { ...object, apiVersion, kind, metadata: metadata ?? {} } as KubeObjectInput };
  if (isFilledText(name) || (isGenerated && takesGenerateName)) return { object: object as KubeObjectInput };
  const hint = isGenerated ? '; an object with generateName can only be created' : '';
  return { problem: `this ${kind} has no metadata.name${hint}`, path };
}

function isFilledText(value: unknown): value is string {
  return typeof value === 'string' && value !== '';
}
