// What a CRD's schema may say: the keywords that the server allows, and the rules of structural schemas.
import { getOwn } from '../../../core/json/data.js';
import { didYouMean } from '../../../core/suggest.js';
import type { OpenApiSchema } from '../../../schema/open-api.js';
import type { SchemaNode } from '../../../schema/schema-node.js';
import { RESOURCE_FIELDS } from '../../../schema/structural.js';
import { checkMergeTypes } from './merge-types.js';
import { inGroup, type Refuse } from './refuse.js';

const TYPES = ['array', 'boolean', 'integer', 'number', 'object', 'string'];
const PRESERVE = 'x-kubernetes-preserve-unknown-fields';
const EMBEDDED = 'x-kubernetes-embedded-resource';
const INT_OR_STRING = 'x-kubernetes-int-or-string';

const words = (text: string): ReadonlySet<string> => new Set(text.split(/\s+/));

/** Keywords that the server reads and then refuses, with what to write instead. */
const UNSUPPORTED = new Map([
  ['$ref', '; write the schema in its place'],
  ['definitions', '; write each schema where it is used'],
  ['patternProperties', '; use additionalProperties, with a CEL rule for the keys'],
  ['dependencies', '; use a CEL rule'],
  ['uniqueItems', '; use x-kubernetes-list-type: set'],
  ['$schema', ''],
  ['additionalItems', ''],
  ['id', ''],
]);

/** Keywords that are pointers in Go, and so are set even by `false`, 0, `''` or `{}`. */
const POINTERS = words(`$ref additionalItems default dependencies items maximum maxItems maxLength
  maxProperties minimum minItems minLength minProperties multipleOf not x-kubernetes-list-type x-kubernetes-map-type`);

/** A junctor may only restrict values. It may not describe their shape, as these keywords and all extensions do. */
const SHAPE_KEYWORDS = words('type default description nullable title');

const NOT_AT_ROOT_WITH_STATUS = words(`allOf anyOf default definitions enum maxProperties minProperties not oneOf
  patternProperties x-kubernetes-list-map-keys ${EMBEDDED} ${INT_OR_STRING} x-kubernetes-map-type`);

/** The keywords that a schema sets, but for the two that the server ignores. */
function keywordsOf(schema: OpenApiSchema): string[] {
  return Object.keys(schema).filter((keyword) => isSet(schema, keyword) && !/^(?:example|externalDocs)$/.test(keyword));
}

function isSet(schema: OpenApiSchema, keyword: string): boolean {
  const value = schema[keyword];
  return POINTERS.has(keyword) || (typeof value === 'object' ? Object.keys(value!).length > 0 : Boolean(value));
}

/** The rules for one schema, apart from those inside it. They need neither a pattern's engine nor CEL. */
export function checkStructure(node: SchemaNode, refuse: Refuse): void {
  const { schema } = node;
  for (const keyword in schema) {
    const advice = UNSUPPORTED.get(keyword);
    if (advice !== undefined && isSet(schema, keyword)) refuse(node, [keyword], `is not supported in a CRD${advice}`);
  }
  const { type, items, properties, additionalProperties } = schema;
  if (type && !TYPES.includes(type)) {
    const advice = type === 'null' ? '; use nullable: true' : didYouMean(type, TYPES);
    refuse(node, ['type'], `is not one of ${TYPES.join(', ')}${advice}`, type === 'null' ? undefined : 'type names');
  }
  if (Array.isArray(items)) refuse(node, ['items'], 'must be one schema, and not a list of them');
  if (additionalProperties !== undefined && additionalProperties !== true && properties && isSet(schema, 'properties'))
    refuse(node, ['additionalProperties'], 'may not be set beside properties');
  if (schema[PRESERVE] === false) refuse(node, [PRESERVE], 'must be true, or be left out');
  const asStructural = inGroup('structural', refuse);
  if (node.isInJunctor) return checkInJunctor(node, asStructural);

  if (!type && !schema[INT_OR_STRING] && !schema[PRESERVE] && schema.$ref === undefined)
    asStructural(node, ['type'], `is required, unless ${PRESERVE} or ${INT_OR_STRING} is true`);
  if (type === 'array' && items === undefined) asStructural(node, ['items'], 'is required in the schema of an array');
  if (schema[INT_OR_STRING])
    for (const other of [PRESERVE, EMBEDDED])
      if (schema[other]) refuse(node, [other], `may not be set beside ${INT_OR_STRING}`);
  checkMergeTypes(node, refuse);
  if (node.isResource) checkResource(node, asStructural);
  if (node.parent === undefined && schema.nullable) refuse(node, ['nullable'], 'may not be true at the root');
  if (node.parent === undefined) checkRootMetadata(node, asStructural);
  if (schema.default !== undefined) checkPlaceOfDefault(node, refuse);
}

/** Whether a schema has a keyword that works only in a structural schema. `x-kubernetes-map-type` is not one of them. */
export function needsStructure({ schema }: SchemaNode): boolean {
  return keywordsOf(schema).some((keyword) => /^(?:default$|x-kubernetes-(?!map-type))/.test(keyword));
}

/** The further limits on a root schema whose version has the status subresource. */
export function checkRootWithStatus(root: SchemaNode, refuse: Refuse): void {
  for (const keyword of NOT_AT_ROOT_WITH_STATUS)
    if (root.schema[keyword] !== undefined && root.schema[keyword] !== false)
      refuse(root, [keyword], 'may not be set at the root when the version has the status subresource');
}

function checkInJunctor(node: SchemaNode, refuse: Refuse): void {
  const { schema } = node;
  const problem = 'may not be set under allOf, anyOf, oneOf or not; set it in the schema outside them';
  for (const keyword of isOfIntOrString(node) ? [] : keywordsOf(schema))
    if (SHAPE_KEYWORDS.has(keyword) || keyword.startsWith('x-kubernetes-')) refuse(node, [keyword], problem);
  if (schema.additionalProperties) refuse(node, ['additionalProperties'], problem);
  if (getOwn(schema.properties, 'metadata')) refuse(node, ['properties', 'metadata'], problem);

  // The server compares only the root's junctors with the schema outside them.
  const isPart = node.keyword === 'properties' || node.keyword === 'items';
  if (!isPart || node.closest(({ isInJunctor }) => !isInJunctor)!.parent !== undefined) return;
  if (outerSchemaOf(node) === undefined && outerSchemaOf(node.parent!) !== undefined)
    refuse(node, [], 'must be in the schema outside allOf, anyOf, oneOf and not too');
}

/** The schema outside all junctors that describes the same value as a schema inside one. */
function outerSchemaOf({ schema, parent, keyword, key, isInJunctor }: SchemaNode): OpenApiSchema | undefined {
  if (!isInJunctor) return schema;
  const outer = outerSchemaOf(parent!);
  return keyword === 'properties' ? getOwn(outer?.properties, String(key)) : keyword === 'items' ? outer?.items : outer;
}

/** The one place for a type in a junctor is `anyOf: [{type: integer}, {type: string}]`, alone or first in an `allOf`. */
function isOfIntOrString({ keyword, parent }: SchemaNode): boolean {
  if (keyword !== 'anyOf') return false;
  const choices = parent!.schema.anyOf!;
  const holder = parent!.keyword === 'allOf' && parent!.key === 0 ? parent!.parent! : parent!;
  return (
    !holder.isInJunctor &&
    choices.length === 2 &&
    choices.every((choice, index) => choice.type === ['integer', 'string'][index] && keywordsOf(choice).length === 1)
  );
}

function checkResource(node: SchemaNode, refuse: Refuse): void {
  const { schema } = node;
  const place = node.parent === undefined ? 'at the root' : 'in an embedded resource';
  if (schema.type ? schema.type !== 'object' : schema[EMBEDDED] && schema[PRESERVE])
    refuse(node, ['type'], `must be object ${place}`);
  if (schema.additionalProperties !== undefined) refuse(node, ['additionalProperties'], `may not be set ${place}`);
  for (const name of RESOURCE_FIELDS) {
    const [field, type] = [getOwn(schema.properties, name), name === 'metadata' ? 'object' : 'string'];
    if (field && field.type !== type) refuse(node, ['properties', name, 'type'], `must be ${type} ${place}`);
  }
  if (!schema[EMBEDDED]) return;
  if (!schema[PRESERVE] && Object.keys(schema.properties ?? {}).length === 0)
    refuse(node, ['properties'], `is required in an embedded resource, unless ${PRESERVE} is true`);
  if (node.closest(isResourceField)) refuse(node, [EMBEDDED], 'may not be set inside apiVersion, kind or metadata');
}

function checkRootMetadata(root: SchemaNode, refuse: Refuse): void {
  const metadata = getOwn(root.schema.properties, 'metadata') ?? {};
  const problem = "may not be set: a schema may restrict only the name and generateName of an object's metadata";
  if (metadata.additionalProperties === false)
    refuse(root, ['properties', 'metadata', 'additionalProperties'], problem);
  for (const keyword of keywordsOf(metadata))
    if (!['type', 'properties', 'default'].includes(keyword))
      refuse(root, ['properties', 'metadata', keyword], problem);
  for (const name of Object.keys(metadata.properties ?? {}))
    if (name !== 'name' && name !== 'generateName')
      refuse(root, ['properties', 'metadata', 'properties', name], problem);
}

/** Whether a schema is that of a resource's `apiVersion`, `kind` or `metadata`. */
export function isResourceField({ keyword, key, parent }: SchemaNode): boolean {
  return keyword === 'properties' && RESOURCE_FIELDS.includes(String(key)) && parent!.isResource;
}

function checkPlaceOfDefault(node: SchemaNode, refuse: Refuse): void {
  const field = node.closest(isResourceField);
  if (field === undefined) return;
  if (field.parent!.parent === undefined) refuse(node, ['default'], `may not be set in the object's own ${field.key}`);
  else if (node.closest((each) => each === field || each.keyword === 'additionalProperties') !== field)
    refuse(node, ['default'], 'may not be set under additionalProperties in metadata');
}
