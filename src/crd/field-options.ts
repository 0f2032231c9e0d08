// Writes a field's options as the keywords of a CRD's schema.
import { messageOf } from '../core/errors.js';
import { isJsonObject } from '../core/json/data.js';
import { checkOptions } from '../core/options.js';
import type { OpenApiSchema } from '../schema/open-api.js';
import type { CelRule, FieldOptions } from './options.js';
import type { Problems } from './problems.js';
import type { SchemaPath } from './schema-path.js';
import { PRESERVE } from './structural/keywords.js';

export const FIELD_OPTIONS: readonly (keyof FieldOptions)[] = [
  'description',
  'rules',
  'listKeys',
  'listType',
  'mapType',
  'embed',
  'leaveToWebhook',
];

const RULE_FIELDS = ['rule', 'message', 'messageExpression', 'reason', 'fieldPath', 'optionalOldSelf'];

/** Changes `schema` in place. */
export function applyFieldOptions(
  schema: OpenApiSchema,
  options: FieldOptions,
  path: SchemaPath,
  problems: Problems,
): void {
  const fault = faultOf(options);
  if (fault !== undefined) return problems.add(path, fault);
  const { description, rules = [], listKeys, listType = listKeys && 'map', mapType, embed, leaveToWebhook } = options;
  if (leaveToWebhook) problems.leaveToWebhook(path);
  if (embed !== undefined) {
    if (!schema[PRESERVE] || schema.properties !== undefined)
      return problems.add(path, 'embed would replace the schema of this field; make that schema unknown');
    delete schema[PRESERVE];
    if (schema.type === undefined) delete schema.nullable;
    Object.assign(schema, structuredClone(embed.schema));
  }
  if (description !== undefined) schema.description = description;
  if (listType !== undefined) schema['x-kubernetes-list-type'] = listType;
  if (listKeys !== undefined) schema['x-kubernetes-list-map-keys'] = [...listKeys];
  if (mapType !== undefined) schema['x-kubernetes-map-type'] = mapType;
  if (rules.length > 0)
    schema['x-kubernetes-validations'] = [...(schema['x-kubernetes-validations'] ?? []), ...rules.map(asEntry)];
}

function asEntry(rule: string | CelRule): CelRule {
  return typeof rule === 'string' ? { rule } : { ...rule };
}

/** No compiler checks a library's metadata, so the options may be anything. */
function faultOf(options: FieldOptions): string | undefined {
  try {
    checkOptions('a field', options, FIELD_OPTIONS, { leaveToWebhook: [true, false] });
    const { description = '', rules = [], listKeys = [], embed } = options;
    if (typeof description !== 'string') return 'description must be a string';
    if (!Array.isArray(listKeys)) return 'listKeys must be a list of field names';
    if (!Array.isArray(rules)) return 'rules must be a list';
    if (embed !== undefined && !isJsonObject(embed?.schema)) return 'embed must be a result of fieldOf()';
    for (const entry of rules.map(asEntry)) {
      checkOptions('a rule', entry, RULE_FIELDS);
      if (typeof entry.rule !== 'string' || entry.rule.trim() === '') return 'a rule needs an expression';
    }
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}
