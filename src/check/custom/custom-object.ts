// Judges a custom object as apiextensions-apiserver does: it prunes the object, fills in defaults, and validates.
import { isJsonObject, type JsonObject } from '../../core/json/data.js';
import { fieldAt, type FieldPath, formatFieldPath } from '../../core/json/field-path.js';
import type { CrdSpec, CrdVersion } from '../../schema/crd.js';
import { hasCelRules, hasPassword } from '../../schema/schema-node.js';
import { visitParts } from '../../schema/structural.js';
import { Field } from '../field.js';
import { DNS_SUBDOMAIN } from '../rules/formats.js';
import { generatedNameOf, objectMeta } from '../rules/metadata.js';
import type { Subject } from '../subject.js';
import { refuseUnservedApi, suggestBuiltInGroup } from '../versions/apis.js';
import { Correlation } from './correlation.js';
import type { CrdCatalog } from './crd-catalog.js';
import { breaksListTypes, duplicatesIn } from './list-types.js';
import type { Patterns } from './patterns.js';
import { checkEmbeddedResource, embeddedResourcesIn } from './resource-fields.js';
import { checkScaleFields } from './scale.js';
import { schemaOf, servedVersionOf } from './served-version.js';
import { decodeCustomObject, storedSelfOf } from './storage.js';
import { ValueValidator } from './validate-value.js';

/** What one run of `check` knows about custom kinds. `olderCrds` are those under which older objects were stored. */
export interface CustomKinds {
  crds: CrdCatalog;
  olderCrds: CrdCatalog;
  patterns: Patterns;
}

export async function checkCustomObject(subject: Subject, { crds, olderCrds, patterns }: CustomKinds): Promise<void> {
  const definition = await crds.definitionOf(subject.object);
  if (definition === undefined) {
    if (refuseUnservedApi(subject)) return;
    const advice = crds.suggestFor(subject.object) || suggestBuiltInGroup(subject) || '; give its CRD as a schema';
    return subject.report('no-schema', [], `no CRD defines this kind${advice}`);
  }
  if ('problem' in definition)
    return subject.report('no-schema', [], `the server would refuse the CRD of this kind: ${definition.problem}`);
  const { spec } = definition;
  const version = servedVersionOf(subject, spec);
  if (version === undefined) return;
  const schema = schemaOf(version);
  if (hasPassword(schema))
    visitParts(subject.object, schema, (_, { format }, path) => format === 'password' && subject.hidePassword(path));
  const value = decodeCustomObject(subject, version);
  if (value === undefined) return;

  const older = subject.old && (await olderCrds.definitionOf(subject.old));
  const old = storedSelfOf(subject, older && 'spec' in older ? older.spec : spec, spec, version);
  if (version.subresources?.status !== undefined && old?.['status'] !== undefined) value['status'] = old['status'];
  const blocksCel = validate(subject, value, old, spec, version, patterns);
  if (!hasCelRules(schema)) return;
  if (blocksCel) return subject.stopBefore("the CRD's CEL rules");
  const { checkCelRules } = await import('./cel-rules.js');
  checkCelRules(subject, schema, value, old);
}

/** Reports all but the CEL rules. The result tells whether the server would skip those. */
function validate(
  subject: Subject,
  value: JsonObject,
  old: JsonObject | undefined,
  { scope }: CrdSpec,
  version: CrdVersion,
  patterns: Patterns,
): boolean {
  const schema = schemaOf(version);
  const metadata = value['metadata'] as JsonObject;
  objectMeta(DNS_SUBDOMAIN, scope === 'Namespaced')(Field.rootOf(subject, value).at('metadata'));
  const prefix = metadata['generateName'];
  if (typeof prefix === 'string') metadata['name'] ??= generatedNameOf(prefix);

  const correlation = old && subject.minorVersion >= 30 ? new Correlation(value, old, schema) : undefined;
  const faults = new ValueValidator(subject, patterns).faultsOf(value, schema, correlation);
  dropUnknownFieldsWithin(
    subject,
    faults.flatMap(({ path, isWrongType }) => (isWrongType ? [path] : [])),
  );
  for (const { path, problem } of faults) subject.report('schema', path, problem);
  const embedded = embeddedResourcesIn(value, schema).filter(({ path }) => path.length > 0);
  for (const { resource, path } of embedded) checkEmbeddedResource(subject, resource, path);
  // An object that already breaks the type of any list may have duplicates in every list.
  if (old === undefined || !breaksListTypes(old, schema))
    for (const { path, problem } of duplicatesIn(value, schema)) subject.report('schema', path, problem);

  checkScaleFields(subject, value, version);

  const lacksType = embedded.some(({ resource }) => !('apiVersion' in resource && 'kind' in resource));
  return lacksType || faults.some(({ blocksCel }) => blocksCel);
}

/** A mapping that stands where a string belongs is one mistake, and not one more for each of its keys. */
function dropUnknownFieldsWithin({ findings, object }: Subject, paths: readonly FieldPath[]): void {
  const within = new Set(
    paths.flatMap((path) => {
      const written = fieldAt(object, path);
      return isJsonObject(written) ? Object.keys(written).map((key) => formatFieldPath([...path, key])) : [];
    }),
  );
  for (const finding of findings.splice(0))
    if (finding.rule !== 'unknown-field' || !within.has(finding.path)) findings.push(finding);
}
