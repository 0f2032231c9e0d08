// Checks the schema of each version of a CRD. Schemas are most of a large input, so each is walked once, and the few
// nodes that need more work are set aside on the way.
import type { FieldPath } from '../../../core/json/field-path.js';
import type { Decoded } from '../../../schema/decode.js';
import type { OpenApiSchema } from '../../../schema/open-api.js';
import { SchemaNode } from '../../../schema/schema-node.js';
import type { Patterns } from '../../custom/patterns.js';
import { Field } from '../../field.js';
import { checkDefault } from './defaults.js';
import { excusedRules } from './legacy.js';
import type { LaterRules, Refuse } from './refuse.js';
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
  const root = new SchemaNode(field.value as OpenApiSchema);
  let excused: ReadonlySet<LaterRules | undefined> | undefined;
  const isExcused = (group: LaterRules | undefined): boolean => (excused ??= excusedRules(field.root, root)).has(group);
  const refuse: Refuse = (node, path, problem, group) => {
    if (!isExcused(group)) subject.report('invalid', pathOf(node, ...path), problem);
  };
  const [withPattern, withDefault, withRules]: [SchemaNode[], SchemaNode[], SchemaNode[]] = [[], [], []];
  root.walk((node) => {
    checkStructure(node, refuse);
    if (node.schema.pattern) withPattern.push(node);
    if (node.schema.default !== undefined) withDefault.push(node);
    if (node.schema['x-kubernetes-validations']?.length) withRules.push(node);
  });
  if (hasStatus) checkRootWithStatus(root, refuse);

  for (const node of withPattern) {
    const fault = await patterns.faultOf(node.schema.pattern!);
    if (fault?.isCertain)
      refuse(node, ['pattern'], `is not a regular expression in Go's syntax: ${fault.detail}`, 'structural');
    else if (fault)
      subject.report('over-limit', pathOf(node, 'pattern'), `was not compiled, since it is ${fault.message}`);
  }
  for (const node of withRules) {
    const entries = node.schema['x-kubernetes-validations'] as Decoded;
    for (const entry of Field.placedAt(subject, pathOf(node, 'x-kubernetes-validations'), entries).parts)
      await checkValidationRule(entry, node);
  }
  // A default can be judged only by a sound schema.
  if (subject.findings.slice(before).some(({ severity }) => severity === 'error')) return;
  for (const node of withDefault)
    await checkDefault(subject, node, pathOf(node, 'default'), patterns, () => isExcused('pruned defaults'));
}
