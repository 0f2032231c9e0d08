import { isJsonObject } from '../core/data.js';
import { KeelsonError, ManifestError, messageOf } from '../core/errors.js';
import type { InputBase, KubeObjectInput, Manifests } from '../core/object.js';
import type { SourceLocation } from '../core/source.js';
import { toJson } from '../core/to-json.js';
import { type Stage, stageOf } from './stages.js';

/** What `readManifests` or `build` gives, or a plain array of objects. */
export type ApplyInput = Pick<Manifests, 'objects' | 'sources'> | readonly (InputBase | KubeObjectInput)[];

/** One object of the input, checked and copied as plain data. */
export interface Item {
  object: KubeObjectInput;
  source: SourceLocation | undefined;
  stage: Stage;
}

/** Checks the whole input before anything is sent, so that a malformed object applies nothing. */
export function itemsOf(input: ApplyInput): Item[] {
  const given: unknown = Array.isArray(input) ? { objects: input } : input;
  const { objects, sources = [] } = (given ?? {}) as Partial<Manifests>;
  if (!Array.isArray(objects))
    throw new KeelsonError('apply takes an array of objects, or the awaited result of readManifests or build');
  return objects.map((each, index) => {
    const source = sources[index];
    const refuse = (problem: string): never => {
      throw new ManifestError(source === undefined ? `object ${index + 1}: ${problem}` : problem, source);
    };
    const object = checked(each, refuse);
    return { object, source, stage: stageOf(object) };
  });
}

function checked(given: unknown, refuse: (problem: string) => never): KubeObjectInput {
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
    return refuse(
      `this ${kind} has no metadata.name${isGenerated ? '; an object with generateName can only be created' : ''}`,
    );
  }
  return object as KubeObjectInput;
}

function isFilledText(value: unknown): value is string {
  return typeof value === 'string' && value !== '';
}
