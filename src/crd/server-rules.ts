// The API server's rules for a CRD, as far as they can be applied without loading CEL or RE2. `check` has the rest.
import { type ValueFault, ValueValidator } from '../check/custom/validate-value.js';
import { Field } from '../check/field.js';
import { CRDS } from '../check/kinds/crds/crds.js';
import { checkStructure } from '../check/kinds/crds/structural-rules.js';
import { minorVersionOf } from '../check/kube-version.js';
import { Subject } from '../check/subject.js';
import type { Json } from '../core/json/data.js';
import { formatFieldPath } from '../core/json/field-path.js';
import { groupKindOf } from '../core/kind.js';
import type { KubeObjectInput } from '../core/object.js';
import { CustomResourceDefinition } from '../schema/crd.js';
import type { OpenApiSchema } from '../schema/open-api.js';
import { SchemaNode } from '../schema/schema-node.js';
import { prune } from '../schema/structural.js';
import type { Problems } from './problems.js';
import type { FieldProblem } from './resource.js';
import { pathOfNode, type SchemaPath } from './schema-path.js';
import { matchesGoPattern } from './structural/patterns.js';

const subjectOf = (crd: KubeObjectInput): Subject => new Subject(crd, undefined, minorVersionOf());

/** Why the server would refuse a value, CEL rules aside. */
export function faultsOf(value: Json, schema: OpenApiSchema): ValueFault[] {
  const subject = subjectOf({ ...CustomResourceDefinition, metadata: {} });
  return new ValueValidator(subject, { matches: matchesGoPattern }).faultsOf(value, schema);
}

export function checkSchema(root: OpenApiSchema, problems: Problems): void {
  new SchemaNode(root).walk((node) => {
    checkStructure(node, (at, keywords, problem) =>
      problems.add(pathOfNode(at), `${formatFieldPath(keywords)} ${problem}`),
    );
    if (node.schema.default !== undefined) checkDefault(node.schema, pathOfNode(node), problems);
  });
}

export function checkDefault(schema: OpenApiSchema, at: SchemaPath, problems: Problems): void {
  const { unknownFields } = prune(schema.default!, schema, false);
  const unknown = unknownFields.map(({ path }) => ({ path, problem: 'there is no such field' }));
  for (const { path, problem } of [...unknown, ...faultsOf(schema.default!, schema)])
    problems.add(at, `${formatFieldPath(['default', ...path])} is invalid: ${problem}`);
}

/** The problems of all but the schemas. Their paths are in the CRD. */
export function problemsOfDefinition(crd: KubeObjectInput): FieldProblem[] {
  const subject = subjectOf(crd);
  CRDS[groupKindOf(crd)]!.validate!(Field.rootOf(subject, crd));
  return subject.findings
    .filter(({ severity }) => severity === 'error')
    .map(({ path, message }) => ({ path, message }));
}
