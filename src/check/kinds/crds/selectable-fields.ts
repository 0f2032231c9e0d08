// The `selectableFields` of a CRD's version.
import { schemaAtJsonPath } from '../../../schema/json-path.js';
import type { OpenApiSchema } from '../../../schema/open-api.js';
import type { Field } from '../../field.js';
import { all, atMostItems, each, required, type Rule, unique } from '../../rules/combinators.js';

const MAX_SELECTABLE_FIELDS = 8;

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
