// Finds the mistakes in an operator's versions and conversions that a server would accept.
import { KeelsonError } from '../core/errors.js';
import { formatFieldPath } from '../core/json/field-path.js';
import { groupKindOf, isKind } from '../core/kind.js';
import type { Definition } from '../crd/definition.js';
import { EACH, type SchemaPath, schemaAtStep } from '../crd/schema-path.js';
import { PRESERVE } from '../crd/structural/keywords.js';
import type { OpenApiSchema } from '../schema/open-api.js';
import type { Webhook } from '../webhooks/options.js';
import type { VersionedResource } from './options.js';

const HOW = 'list its versions together, as { versions, storage }';

export function checkVersions(resources: readonly VersionedResource[], webhooks: readonly Webhook[]): void {
  const crds = resources.flatMap(({ versions }) => versions.slice(0, 1).map(groupKindOf));
  const repeated = crds.find((each, index) => crds.indexOf(each) < index);
  if (repeated !== undefined) throw new KeelsonError(`"resources" has ${repeated} twice; ${HOW}`);

  const installed = resources.flatMap(({ versions }) => versions);
  const conversions = webhooks.filter((webhook) => webhook.type === 'converting');
  // A conversion that no CRD names would never be called, and the server would drop the fields that differ.
  for (const kind of conversions.flatMap(({ kinds }) => kinds)) {
    if (installed.some((version) => isKind(version, kind))) continue;
    throw new KeelsonError(`a webhook converts ${groupKindOf(kind)}, but "resources" lacks ${kind.apiVersion}; ${HOW}`);
  }
  // The server asks a CRD's one webhook for every pair of versions.
  for (const version of installed) {
    const name = groupKindOf(version);
    const own = conversions.filter(({ kinds }) => groupKindOf(kinds[0]) === name);
    if (own.some(({ path }) => path !== own[0]!.path))
      throw new KeelsonError(`the conversions of ${name} must have one path, since a CRD names only one`);
    if (own.length > 0 && !own.some(({ kinds }) => kinds.some((kind) => isKind(version, kind))))
      throw new KeelsonError(`no webhook converts ${name} to or from ${version.apiVersion}`);
  }
}

/** With no conversion, the server keeps only the fields that the storage version has. */
export function checkNothingIsDropped({ spec: { names, versions } }: Definition): void {
  const stored = versions.find(({ storage }) => storage)!;
  const schemaOf = ({ schema }: typeof stored): OpenApiSchema => schema!.openAPIV3Schema as unknown as OpenApiSchema;
  for (const version of versions.filter(({ served }) => served)) {
    const [path] = droppedFields(schemaOf(version), schemaOf(stored));
    if (path === undefined) continue;
    throw new KeelsonError(
      `${formatFieldPath(path)} of ${names.kind} ${version.name} would be dropped when an object is stored in ${stored.name}; add a converting webhook`,
    );
  }
}

function droppedFields(written: OpenApiSchema, stored: OpenApiSchema): SchemaPath[] {
  return [...Object.keys(written.properties ?? {}), EACH].flatMap((step) => {
    const part = schemaAtStep(written, step);
    if (part === undefined) return [];
    const kept = schemaAtStep(stored, step) ?? schemaAtStep(stored, EACH);
    if (kept === undefined) return stored[PRESERVE] ? [] : [[step]];
    return droppedFields(part, kept).map((path) => [step, ...path]);
  });
}
