import { KeelsonError } from '../core/errors.js';
import { formatFieldPath } from '../core/json/field-path.js';
import { generatedKind } from '../core/kind.js';
import type { InputBase } from '../core/object.js';
import { checkOptions } from '../core/options.js';
import { DEFINED_SCHEMA, type DefinedSchema } from '../schema/defined-schema.js';
import { addedStatusFields, ownPartOf } from './conditions.js';
import type { ResourceOptions } from './options.js';
import { pluralOf } from './plural.js';
import type { AnyResource, FieldProblem, ResourceOf } from './resource.js';
import { pathOfIssue } from './standard-schema.js';
import { readDefinedSchema } from './version.js';

const OPTIONS: readonly (keyof ResourceOptions)[] = [
  'group',
  'version',
  'kind',
  'spec',
  'status',
  'conditions',
  'plural',
  'scope',
  'shortNames',
  'categories',
  'description',
  'rules',
  'fields',
  'columns',
  'scale',
  'selectableFields',
  'deprecated',
  'served',
];

const PARTS = ['spec', 'status'] as const;

/**
 * Defines one version of a custom kind, with the types of its schemas. `definitionOf` makes its CRD.
 *
 * @example
 * const Site = defineResource({
 *   group: 'shop.example', version: 'v1', kind: 'Site',
 *   spec: z.object({ host: z.string(), replicas: z.int().default(1) }),
 *   status: z.object({ url: z.string().optional() }),
 * });
 */
export function defineResource<const Options extends ResourceOptions>(
  options: Options & Record<Exclude<keyof Options, keyof ResourceOptions>, never>,
): ResourceOf<Options>;
export function defineResource(options: ResourceOptions): unknown {
  checkResourceOptions(options);
  const { group, version, kind, plural = pluralOf(kind), scope = 'Namespaced' } = options;
  const named = generatedKind<unknown, InputBase, object>(`${group}/${version}`, kind);
  let added: string[] | undefined;
  const details: Omit<AnyResource, 'apiVersion' | 'kind'> = {
    group,
    version,
    plural,
    scope,
    options: Object.freeze({ ...options }),
    validate: async ({ spec, status }) =>
      validate(options, {
        spec,
        status: status === undefined ? status : ownPartOf(status, (added ??= addedStatusFields(options))),
      }),
  };
  const resource = Object.assign((fields: object) => named(fields), named);
  // Only `apiVersion` and `kind` are enumerable, so that `{ ...Site, metadata }` is an object that can be sent.
  for (const [name, value] of Object.entries(details)) Object.defineProperty(resource, name, { value });
  let schema: DefinedSchema | undefined;
  Object.defineProperty(resource, DEFINED_SCHEMA, { value: () => (schema ??= readDefinedSchema(options)) });
  return Object.freeze(resource);
}

function checkResourceOptions(options: ResourceOptions): void {
  const flag = [true, false];
  checkOptions('defineResource', options, OPTIONS, {
    scope: ['Namespaced', 'Cluster'],
    conditions: flag,
    served: flag,
  });
  for (const name of ['group', 'version', 'kind'] as const)
    if (typeof options[name] !== 'string' || options[name] === '')
      throw new KeelsonError(`defineResource needs a ${name}`);
  for (const name of ['shortNames', 'categories', 'selectableFields'] as const)
    if (!Array.isArray(options[name] ?? [])) throw new KeelsonError(`${name} of ${options.kind} must be a list`);
  for (const part of PARTS)
    if (options[part] !== undefined && typeof options[part]?.['~standard']?.jsonSchema?.input !== 'function')
      throw new KeelsonError(
        `the ${part} of ${options.kind} is not a Standard JSON Schema; give a schema of Zod 4 or ArkType, or wrap Valibot's in toStandardJsonSchema()`,
      );
}

async function validate(
  options: ResourceOptions,
  object: { spec?: unknown; status?: unknown },
): Promise<FieldProblem[]> {
  const problems: FieldProblem[] = [];
  for (const part of PARTS) {
    const standard = options[part]?.['~standard'];
    if (standard === undefined || (part === 'status' && object.status === undefined)) continue;
    if (standard.validate === undefined)
      throw new KeelsonError(`the ${part} of ${options.kind} is a schema of ${standard.vendor} that cannot validate`);
    const { issues = [] } = await standard.validate(object[part]);
    for (const issue of issues)
      problems.push({ path: formatFieldPath([part, ...pathOfIssue(issue)]), message: issue.message });
  }
  return problems;
}
