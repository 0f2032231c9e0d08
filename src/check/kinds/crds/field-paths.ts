// The JSON paths by which a CRD names a field of its schema: in `selectableFields`, and in a CEL rule's `fieldPath`.
import { getOwn } from '../../../core/json/data.js';
import type { OpenApiSchema } from '../../../schema/open-api.js';
import type { Field } from '../../field.js';
import { all, atMostItems, each, required, type Rule, unique } from '../../rules/combinators.js';

const MAX_SELECTABLE_FIELDS = 8;

/** The names in a path such as `.spec.labels['app.kubernetes.io/name']`, or `undefined` if the text is no such path. */
export function stepsOfJsonPath(jsonPath: string): string[] | undefined {
  const steps = [...jsonPath.matchAll(/\.([^.[\]]+)|\['((?:[^'\\]|\\.)*)'\]/gy)];
  const isWhole = steps.map(([step]) => step).join('') === jsonPath;
  return isWhole ? steps.map(([, plain, quoted]) => plain ?? quoted!.replace(/\\(.)/g, '$1')) : undefined;
}

/** The schema at a path, or `undefined` if the path leads to none. */
export function schemaAtJsonPath(jsonPath: string, root: OpenApiSchema): OpenApiSchema | undefined {
  return stepsOfJsonPath(jsonPath)?.reduce<OpenApiSchema | undefined>((schema, name) => {
    const { properties = {}, additionalProperties: entries } = schema ?? {};
    if (Object.keys(properties).length > 0) return getOwn(properties, name);
    return typeof entries === 'boolean' ? {} : entries;
  }, root);
}

function checkSelectable(path: Field): void {
  const root = path.parent!.parent!.parent!.at('schema', 'openAPIV3Schema').value as OpenApiSchema | undefined;
  const schema = schemaAtJsonPath(path.text, root ?? {});
  if (path.text.includes('[')) path.refuseValue('has brackets, and may have only names after dots');
  else if (/^\.metadata(?:\.|$)/.test(path.text)) path.refuseValue('may not be in metadata');
  else if (schema === undefined) path.refuseValue('is not the path of a field in the schema, such as .spec.color');
  else if (!['boolean', 'integer', 'string'].includes(schema.type ?? ''))
    path.refuseValue('is not the path of a string, an integer or a boolean');
}

export const selectableFields: Rule = all(
  each({ jsonPath: required(checkSelectable) }),
  unique('jsonPath'),
  atMostItems(MAX_SELECTABLE_FIELDS),
);
