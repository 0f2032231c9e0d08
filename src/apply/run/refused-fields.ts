// Finds the fields that the server has refused, so that a failure names the line that set them.
import { type ApiError, isApiError, isUnknownKindError } from '../../core/errors.js';
import type { Json } from '../../core/json/data.js';
import { fieldAt, type FieldPath, formatFieldPath, parseFieldPath } from '../../core/json/field-path.js';
import type { Given } from '../../core/manifest-input.js';
import type { KubeObjectInput } from '../../core/object.js';
import { locateField, type SourceLocation } from '../../core/source.js';
import type { ApplyFailure } from '../outcome.js';
import { forbiddenChanges, isAboutChange } from './forbidden-changes.js';

/** Strict decoding says `unknown field "spec.x"`, with the path in Go's quotes. */
const UNKNOWN_FIELD = /(?:unknown|duplicate) field "((?:[^"\\]|\\.)*)"/g;
/** A server-side apply says `.spec.x: field not declared in schema`, one fault to a line, and names items by their keys. */
const TYPED_PATCH_FAULT = /: (?:field not declared|expected|duplicate entries|element \d)/;
const CANNOT_DECODE =
  /cannot (?:unmarshal|convert|restore)|unrecognized type|quantities must match|unable to parse quantity|illegal base64/;
const QUOTED_VALUE = /^(?:Invalid|Unsupported|Duplicate) value: "((?:[^"\\]|\\.)*)"/;
/** Most of the server's other warnings start with a path, as in `spec.ports[1]: duplicate port definition`. */
const LEADING_PATH = /^((?:spec|metadata)\.\S+): /;

/** Reads an object's live copy, or gives `undefined` if that fails. */
type ReadLive = (object: KubeObjectInput) => Promise<KubeObjectInput | undefined>;

/** Adds `fields` to a failure whose error is about fields, and moves its `source` to the first of them. */
export async function withRefusedFields(failure: ApplyFailure, readLive: ReadLive): Promise<ApplyFailure> {
  const { object, error, source } = failure;
  if (source !== undefined && isUnknownKindError(error))
    return { ...failure, source: locateField(source, ['apiVersion']) };
  const unchangeable = new Set<string>();
  const paths = isApiError(error) ? await refusedPaths(object, error, readLive, unchangeable) : [];
  const byText = new Map(paths.map((path) => [formatFieldPath(path), path]));
  const fields = Array.from(byText, ([text, path]) => ({ path: text, source: source && locateField(source, path) }));
  if (fields.length === 0) return failure;
  return {
    ...failure,
    source: fields[0]!.source,
    fields,
    ...(unchangeable.size > 0 && { immutable: [...unchangeable] }),
  };
}

/** The line that set the field which one of the server's warnings is about, or else the object's own. */
export function sourceOfWarning({ source }: Given, warning: string): SourceLocation | undefined {
  const [, path] = [...warning.matchAll(UNKNOWN_FIELD)][0] ?? LEADING_PATH.exec(warning) ?? [];
  return source === undefined || path === undefined ? source : locateField(source, pathOf(path));
}

/** It adds to `unchangeable` those paths that were refused only because they have changed. */
async function refusedPaths(
  object: KubeObjectInput,
  error: ApiError,
  readLive: ReadLive,
  unchangeable: Set<string>,
): Promise<FieldPath[]> {
  const { message, status } = error;
  if (error.reason === 'NotFound' && status.details?.kind === 'namespaces' && object.kind !== 'Namespace')
    return [['metadata', 'namespace']];
  const named = [...Array.from(message.matchAll(UNKNOWN_FIELD), ([, path]) => path!), ...typedPatchPaths(message)];
  if (named.length > 0) return named.map(pathOf);
  if (CANNOT_DECODE.test(message)) {
    const [{ builtInSchemaNamed, builtInSchemaOf }, { decode }] = await Promise.all([
      import('../../schema/built-in.js'),
      import('../../schema/decode.js'),
    ]);
    const { faults } = decode(object, builtInSchemaOf(object) ?? {}, builtInSchemaNamed);
    const paths = faults.flatMap((fault) => ('expected' in fault ? [fault.path] : []));
    if (paths.length > 0) return paths;
  }
  const causes = (status.details?.causes ?? []).filter(({ field }) => field && field !== 'patch' && field !== '<nil>');
  const live = causes.some((cause) => isAboutChange(cause.message ?? '')) ? await readLive(object) : undefined;
  return causes.flatMap(({ field, message: cause = '' }) => {
    const path = pathOf(field!);
    const culprits = [
      ...(live !== undefined && isAboutChange(cause) ? forbiddenChanges(live, object, path, cause) : []),
      ...(cause.includes('`selector` does not match') ? unmatchedLabels(object, path) : []),
      ...quotedEntry(object, path, QUOTED_VALUE.exec(cause)?.[1]),
    ];
    const paths = culprits.length > 0 ? culprits : [path];
    if (isAboutChange(cause)) for (const each of paths) unchangeable.add(formatFieldPath(each));
    return paths;
  });
}

function typedPatchPaths(message: string): string[] {
  return message.split('\n').flatMap((line) => {
    const [start, end] = [line.search(/(?<=\s)\./), line.search(TYPED_PATCH_FAULT)];
    return 0 <= start && start < end ? line.slice(start, end) : [];
  });
}

function pathOf(text: string): FieldPath {
  // The server leaves `metadata` out of the paths of a Pod template's labels and annotations.
  const steps = parseFieldPath(text.replace(/(?<=template\.)(?=labels|annotations)/, 'metadata.'));
  return steps.map((step) => (/^\d+$/.test(step) ? Number(step) : step));
}

/** For a bad label or request, the server names the whole mapping and quotes the key or the value. This finds its entry. */
function quotedEntry(object: Json, path: FieldPath, quoted: string | undefined): FieldPath[] {
  const field = fieldAt(object, path);
  if (quoted === undefined || typeof field !== 'object' || field === null) return [];
  const entry = Object.entries(field).find(
    ([key, value]) => key === quoted || (typeof value !== 'object' && String(value) === quoted),
  );
  return entry === undefined ? [] : [[...path, Array.isArray(field) ? Number(entry[0]) : entry[0]]];
}

/** Each label that a workload's selector wants and its template lacks, in both places, since either may be the mistake. */
function unmatchedLabels(object: Json, labelsPath: FieldPath): FieldPath[] {
  const selectorPath = ['spec', 'selector', 'matchLabels'];
  return Object.entries(fieldAt(object, selectorPath) ?? {}).flatMap(([key, wanted]) => {
    const [inTemplate, inSelector] = [
      [...labelsPath, key],
      [...selectorPath, key],
    ];
    const label = fieldAt(object, inTemplate);
    return label === wanted ? [] : label === undefined ? [inSelector, inTemplate] : [inTemplate, inSelector];
  });
}
