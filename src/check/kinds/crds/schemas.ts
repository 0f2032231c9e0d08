// Checks the schema of each version of a CRD. Schemas are most of a large input, so each is walked once, and the few
// nodes that need more work are set aside on the way.
import type { FieldPath } from '../../../core/json/field-path.js';
import type { Decoded } from '../../../schema/decode.js';
import type { OpenApiSchema } from '../../../schema/open-api.js';
import type { Patterns } from '../../custom/patterns.js';
import { Field } from '../../field.js';
import { checkDefault } from './defaults.js';
import { type Refuse, SchemaNode } from './schema-node.js';
import { checkRootWithStatus, checkStructure } from './structural-rules.js';
import { checkValidationRule } from './validation-rules.js';

/** `crd` is the decoded object. */
export async function checkCrdSchemas(crd: Field, patterns: Patterns): Promise<void> {
  for (const version of crd.at('spec', 'versions').parts) {
    const schema = version.at('schema', 'openAPIV3Schema');
    if (schema.isSet) await checkSchema(schema, version.at('subresources', 'status').isSet, patterns);
  }
}

async function checkSchema(field: Field, hasStatus: boolean, patterns: Patterns): Promise<void> {
  const { subject } = field;
  const before = subject.findings.length;
  const pathOf = (node: SchemaNode, ...below: FieldPath): FieldPath => [...field.path, ...node.path, ...below];
  const refuse: Refuse = (node, path, problem) => subject.report('invalid', pathOf(node, ...path), problem);
  const root = new SchemaNode(field.value as OpenApiSchema);
  const [withPattern, withDefault, withRules]: [SchemaNode[], SchemaNode[], SchemaNode[]] = [[], [], []];
  root.walk((node) => {
    checkStructure(node, refuse);
    if (node.schema.pattern) withPattern.push(node);
    if (node.schema.default !== undefined) withDefault.push(node);
    if (node.schema['x-kubernetes-validations']?.length) withRules.push(node);
  });
  if (hasStatus) checkRootWithStatus(root, refuse);

  for (const node of withPattern) {
    const problem = await patterns.problemOf(node.schema.pattern!);
    if (problem !== undefined) refuse(node, ['pattern'], `is not a regular expression in Go's syntax: ${problem}`);
  }
  for (const node of withRules) {
    const entries = node.schema['x-kubernetes-validations'] as Decoded;
    for (const entry of Field.placedAt(subject, pathOf(node, 'x-kubernetes-validations'), entries).parts)
      await checkValidationRule(entry, node);
  }
  // A default can be judged only by a sound schema.
  if (subject.findings.length > before) return;
  for (const node of withDefault) await checkDefault(subject, node, pathOf(node, 'default'), patterns);
}
