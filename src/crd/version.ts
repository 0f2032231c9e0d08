// One entry of a CRD's `spec.versions`.
import { parseFieldPath } from '../core/json/field-path.js';
import { checkOptions } from '../core/options.js';
import type { DefinedSchema } from '../schema/defined-schema.js';
import type { OpenApiSchema } from '../schema/open-api.js';
import { columnsOf, fieldAtJsonPath } from './columns.js';
import { statusSchemaOf } from './conditions.js';
import { applyFieldOptions } from './field-options.js';
import { readSchema } from './libraries/read-schema.js';
import type { ResourceOptions, ScalePaths } from './options.js';
import { Problems } from './problems.js';
import { schemaAt } from './schema-path.js';
import { checkSchema } from './server-rules.js';
import { tryValidating } from './standard-schema.js';

/** Throws a `DefinitionError`. */
export function versionOf(options: ResourceOptions, isStorage: boolean): object {
  const { version, kind, served = true, deprecated = false, scale = false, selectableFields = [] } = options;
  const problems = new Problems();
  const root = rootSchemaOf(options, problems);
  // The server's rules would only repeat, in other words, what is wrong so far.
  problems.throwIfAny(`${kind} ${version}`);
  checkSchema(root, problems);
  const columns = columnsOf(options, root, problems);
  const subresources = {
    ...(root.properties!['status'] && { status: {} }),
    ...(scale && { scale: scaleOf(scale === true ? {} : scale, root, problems) }),
  };
  problems.throwIfAny(`${kind} ${version}`);
  return {
    name: version,
    served,
    storage: isStorage,
    ...(deprecated !== false && { deprecated: true }),
    ...(typeof deprecated === 'string' && { deprecationWarning: deprecated }),
    ...(columns.length > 0 && { additionalPrinterColumns: columns }),
    ...(selectableFields.length > 0 && { selectableFields: selectableFields.map((jsonPath) => ({ jsonPath })) }),
    ...(Object.keys(subresources).length > 0 && { subresources }),
    schema: { openAPIV3Schema: root },
  };
}

/** The schema as far as it can be read. Its problems are for `versionOf` to report. */
export function readDefinedSchema(options: ResourceOptions): DefinedSchema {
  const problems = new Problems();
  return { root: rootSchemaOf(options, problems), leftToWebhook: problems.leftToWebhook };
}

function rootSchemaOf(options: ResourceOptions, problems: Problems): OpenApiSchema {
  const { description, rules, fields = {} } = options;
  const spec = options.spec && readSchema(options.spec, 'spec', problems);
  const ownStatus = options.status && readSchema(options.status, 'status', problems);
  const status = statusSchemaOf(ownStatus, options, problems);
  const root: OpenApiSchema = {
    type: 'object',
    properties: {
      apiVersion: { type: 'string' },
      kind: { type: 'string' },
      metadata: { type: 'object' },
      ...(spec && { spec }),
      ...(status && { status }),
    },
  };
  // JSON Schema can say that a field is optional only in the object around it, so the library is asked.
  if (spec !== undefined && spec.default === undefined) {
    const withoutSpec = tryValidating(options.spec!, undefined);
    if (withoutSpec === undefined || withoutSpec.issues !== undefined) root.required = ['spec'];
  }
  applyFieldOptions(root, { ...(description && { description }), ...(rules && { rules }) }, [], problems);
  // An embedded type goes in first, so that other paths may lead into it.
  const entries = Object.entries(fields).toSorted(([, a], [, b]) => Number(!a?.embed) - Number(!b?.embed));
  for (const [text, fieldOptions] of entries) {
    const path = parseFieldPath(text);
    const field = schemaAt(root, path);
    if (typeof field === 'string') problems.add(path, `is named in "fields", but ${field}`);
    else applyFieldOptions(field, fieldOptions, path, problems);
  }
  return root;
}

/** The server accepts paths that lead nowhere, and then drops what `kubectl scale` writes. */
function scaleOf(paths: ScalePaths, root: OpenApiSchema, problems: Problems): ScalePaths {
  checkOptions('scale', paths, ['specReplicasPath', 'statusReplicasPath', 'labelSelectorPath']);
  const { specReplicasPath = '.spec.replicas', statusReplicasPath = '.status.replicas', labelSelectorPath } = paths;
  const scale = { specReplicasPath, statusReplicasPath, ...(labelSelectorPath && { labelSelectorPath }) };
  for (const [name, jsonPath] of Object.entries(scale)) {
    const [field, type] = [fieldAtJsonPath(root, jsonPath), name === 'labelSelectorPath' ? 'string' : 'integer'];
    const fault = typeof field === 'string' ? field : (field.type ?? type) !== type && `its type is ${field.type}`;
    if (fault) problems.add([], `scale needs a field of the type ${type} at ${jsonPath}, but ${fault}`);
  }
  return scale;
}
