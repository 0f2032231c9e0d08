// A `default` in a CRD's schema must be a value that the schema keeps whole and accepts.
import type { Json, JsonObject } from '../../../core/json/data.js';
import type { FieldPath } from '../../../core/json/field-path.js';
import { hasCelRules, type SchemaNode } from '../../../schema/schema-node.js';
import { prune } from '../../../schema/structural.js';
import type { Patterns } from '../../custom/patterns.js';
import { checkEmbeddedResource, decodeResourceFields, embeddedResourcesIn } from '../../custom/resource-fields.js';
import { ValueValidator } from '../../custom/validate-value.js';
import { reportDecodingFault } from '../../rules/decoding.js';
import { Subject } from '../../subject.js';
import { isResourceField } from './structural-rules.js';

/** Checks the default of a node, which is at `path` in the CRD. The default is judged without the defaults inside it. */
export async function checkDefault(
  subject: Subject,
  node: SchemaNode,
  path: FieldPath,
  patterns: Patterns,
  mayHaveUnknownFields: () => boolean,
): Promise<void> {
  // The server does not look at the defaults of a map's entries.
  if (node.closest(({ keyword }) => keyword === 'additionalProperties')) return;
  const { schema } = node;
  const before = subject.findings.length;
  const value = schema.default!;
  if (node.closest(isResourceField)) {
    checkAsResourceField(subject, node, path);
  } else {
    const { pruned, unknownFields } = prune(value, schema, node.isResource);
    for (const field of unknownFields)
      if (!mayHaveUnknownFields()) reportDecodingFault(subject, { ...field, path: [...path, ...field.path] });
    const asHeld = node.isResource ? { ...schema, 'x-kubernetes-embedded-resource': true } : schema;
    for (const embedded of embeddedResourcesIn(pruned, asHeld, path)) checkResource(subject, embedded);
  }
  for (const fault of new ValueValidator(subject, patterns, path).faultsOf(value, schema))
    subject.report('invalid', fault.path, fault.problem);
  if (subject.findings.length > before || !hasCelRules(schema)) return;
  const { checkCelRulesOfDefault } = await import('../../custom/cel-rules.js');
  checkCelRulesOfDefault(subject, schema, value, path, node.parent === undefined);
}

function checkResource(subject: Subject, { resource, path }: { resource: JsonObject; path: FieldPath }): void {
  const before = subject.findings.length;
  decodeResourceFields(subject, resource, path, false);
  if (subject.findings.length === before) checkEmbeddedResource(subject, resource, path);
}

/** A default inside an embedded resource's metadata must give valid metadata when it is all that the resource has. */
function checkAsResourceField(subject: Subject, node: SchemaNode, path: FieldPath): void {
  let value: Json = node.schema.default!;
  for (let inner = node; !inner.isResource; inner = inner.parent!)
    value = inner.keyword === 'items' ? [value] : { [inner.key!]: value };
  const trial = new Subject(subject.object, undefined, subject.minorVersion);
  checkResource(trial, { resource: { apiVersion: 'v1', kind: 'Any', ...(value as JsonObject) }, path: [] });
  for (const finding of trial.findings)
    subject.report('invalid', path, `would give the resource an invalid ${finding.path}: ${finding.message}`);
}
