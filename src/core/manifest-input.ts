import { KeelsonError, ManifestError, messageOf } from './errors.js';
import { isJsonObject } from './json/data.js';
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

/** Checks the whole input before anything is sent, so that a malformed object applies nothing. */
export function checkInput(
  input: ApplyInput,
  selector: Selector | undefined,
  { takesGenerateName = false }: { takesGenerateName?: boolean } = {},
): Given[] {
  const given: unknown = Array.isArray(input) ? { objects: input } : input;
  const { objects, sources = [] } = (given ?? {}) as Partial<Manifests>;
  if (!Array.isArray(objects))
    throw new KeelsonError('expected an array of objects, or the awaited result of readManifests or build');
  const requirements = parseSelector(formatSelector(selector ?? ''));
  return objects
    .map((each, index) => {
      // After a caller has filtered the objects alone, a source would name another object's file.
      const source = sources.length === objects.length ? sources[index] : undefined;
      const refuse = (problem: string): never => {
        throw new ManifestError(source === undefined ? `object ${index + 1}: ${problem}` : problem, source);
      };
      return { object: checked(each, takesGenerateName, refuse), source };
    })
    .filter(({ object }) => meetsAll(requirements, object.metadata.labels ?? {}));
}

function checked(given: unknown, takesGenerateName: boolean, refuse: (problem: string) => never): KubeObjectInput {
  let object;
  try {
    object = toJson(given);
  } catch (error) {
    return refuse(messageOf(error));
  }
  if (!isJsonObject(object)) return refuse('not an object');
  const { apiVersion, kind, metadata } = object;
  if (!isFilledText(kind)) return refuse('this object has no kind');
  if (!isFilledText(apiVersion)) return refuse(`this ${kind} has no apiVersion`);
  if (!isJsonObject(metadata) || !isFilledText(metadata['name'])) {
    const isGenerated = isJsonObject(metadata) && isFilledText(metadata['generateName']);
    if (isGenerated && takesGenerateName) return object as KubeObjectInput;
    return refuse(
      `this ${kind} has no metadata.name${isGenerated ? '; an object with generateName can only be created' : ''}`,
    );
  }
  return object as KubeObjectInput;
}

function isFilledText(value: unknown): value is string {
  return typeof value === 'string' && value !== '';
}
