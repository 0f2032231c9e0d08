// Judges a custom object as apiextensions-apiserver does: it prunes the object, fills in defaults, and validates.
import { isJsonObject, type Json, type JsonObject } from '../../core/json/data.js';
import { splitApiVersion } from '../../core/kind.js';
import { MAX_DEFAULTED_NODES } from '../../core/limits.js';
import { didYouMean } from '../../core/suggest.js';
import type { CrdSpec, CrdVersion } from '../../schema/crd.js';
import { fitsInteger } from '../../schema/decode.js';
import type { OpenApiSchema } from '../../schema/open-api.js';
import { applyDefaults, prune } from '../../schema/structural.js';
import { Field } from '../field.js';
import { hasCelRules } from '../kinds/crds/schema-node.js';
import { reportDecodingFault } from '../rules/decoding.js';
import { DNS_SUBDOMAIN } from '../rules/formats.js';
import { generatedNameOf, objectMeta } from '../rules/metadata.js';
import { Subject } from '../subject.js';
import { refuseUnservedApi, suggestBuiltInGroup } from '../versions/apis.js';
import { Correlation } from './correlation.js';
import type { CrdCatalog } from './crd-catalog.js';
import { breaksListTypes, duplicatesIn } from './list-types.js';
import type { Patterns } from './patterns.js';
import { checkEmbeddedResource, decodeResourceFields, embeddedResourcesIn } from './resource-fields.js';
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
  const value = version && received(subject, version);
  if (version === undefined || value === undefined) return;

  const older = subject.old && (await olderCrds.definitionOf(subject.old));
  const old = storedSelfOf(subject, older && 'spec' in older ? older.spec : spec, spec, version);
  if (version.subresources?.status !== undefined && old?.['status'] !== undefined) value['status'] = old['status'];
  const hasUnknownFields = subject.findings.some(({ rule }) => rule === 'unknown-field');
  const blocksCel = validate(subject, value, old, spec, version, patterns);
  if (blocksCel || hasUnknownFields || !hasCelRules(schemaOf(version))) return;
  const { checkCelRules } = await import('./cel-rules.js');
  checkCelRules(subject, schemaOf(version), value, old);
}

function servedVersionOf(subject: Subject, spec: CrdSpec): CrdVersion | undefined {
  const { version: name } = splitApiVersion(subject.object.apiVersion);
  const version = versionNamed(spec, name);
  const served = spec.versions!.filter((each) => each!.served);
  if (!version?.served) {
    const names = served.map((each) => each!.name!);
    const advice = names.length === 0 ? 'it serves none' : `it serves ${names.join(', ')}${didYouMean(name, names)}`;
    const rule = version === undefined ? 'invalid' : 'removed-api';
    subject.report(rule, ['apiVersion'], `the kind's CRD does not serve the version ${name}; ${advice}`);
    return undefined;
  }
  if (version.deprecated) {
    const current = served.filter((each) => !each!.deprecated).map((each) => each!.name);
    const advice = version.deprecationWarning ?? (current.length > 0 ? `use ${current.join(' or ')}` : undefined);
    subject.report('deprecated-api', ['apiVersion'], `the version ${name} is deprecated${advice ? `: ${advice}` : ''}`);
  }
  return version;
}

function versionNamed({ versions }: CrdSpec, name: string | undefined): CrdVersion | undefined {
  return versions!.find((version) => version!.name === name) ?? undefined;
}

function schemaOf(version: CrdVersion): OpenApiSchema {
  return version.schema!.openAPIV3Schema!;
}

/** The subject's object as the server is about to validate it, or `undefined` if it does not get that far. */
function received(subject: Subject, version: CrdVersion, object: Json = subject.object): JsonObject | undefined {
  const schema = schemaOf(version);
  const { pruned, unknownFields } = prune(object, schema, true);
  const value = pruned as JsonObject;
  for (const field of unknownFields) reportDecodingFault(subject, field);
  decodeResourceFields(subject, value, [], true);
  for (const { resource, path } of embeddedResourcesIn(value, schema))
    if (path.length > 0) decodeResourceFields(subject, resource, path, true);
  if (subject.findings.some(({ rule }) => rule === 'schema')) return undefined;

  if (!applyDefaults(value, schema)) {
    subject.report('no-schema', [], `the CRD's defaults add more than the limit of ${MAX_DEFAULTED_NODES} values`);
    return undefined;
  }
  if (version.subresources?.status !== undefined) delete value['status'];
  return value;
}

/** The object's older self as the server reads it from storage, in the version of the update and under today's CRD. */
function storedSelfOf(subject: Subject, older: CrdSpec, spec: CrdSpec, version: CrdVersion): JsonObject | undefined {
  const { old, object, minorVersion } = subject;
  if (old === undefined) return undefined;
  const hasWebhook = spec.conversion?.strategy === 'Webhook';
  if (hasWebhook && old.apiVersion !== object.apiVersion) {
    subject.report(
      'no-schema',
      ['apiVersion'],
      'was judged as a create, since only a webhook can convert its older self',
    );
    return undefined;
  }
  const written = versionNamed(older, splitApiVersion(old.apiVersion).version) ?? version;
  const value = received(new Subject(old, undefined, minorVersion), written);
  if (value === undefined) return undefined;
  // A webhook is trusted to convert the object to the storage version and back without loss.
  const stored = hasWebhook ? written : older.versions!.find((each) => each!.storage)!;
  const read = schemaOf(versionNamed(spec, stored.name) ?? version);
  const kept = prune(prune(value, schemaOf(stored), true).pruned, read, true).pruned;
  if (!applyDefaults(kept, read)) return undefined;
  return { ...(prune(kept, schemaOf(version), true).pruned as JsonObject), apiVersion: object.apiVersion };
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
  for (const { path, problem } of faults) subject.report('schema', path, problem);
  const embedded = embeddedResourcesIn(value, schema).filter(({ path }) => path.length > 0);
  for (const { resource, path } of embedded) checkEmbeddedResource(subject, resource, path);
  // An object that already breaks the type of any list may have duplicates in every list.
  if (old === undefined || !breaksListTypes(old, schema))
    for (const { path, problem } of duplicatesIn(value, schema)) subject.report('schema', path, problem);

  const { specReplicasPath, statusReplicasPath, labelSelectorPath } = version.subresources?.scale ?? {};
  for (const path of [specReplicasPath, statusReplicasPath])
    checkScaleField(
      subject,
      value,
      path,
      'a count of replicas',
      (count) => fitsInteger(count, 32) && Number(count) >= 0,
    );
  checkScaleField(subject, value, labelSelectorPath, 'a string', (selector) => typeof selector === 'string');

  const lacksType = embedded.some(({ resource }) => !('apiVersion' in resource && 'kind' in resource));
  return lacksType || faults.some(({ blocksCel }) => blocksCel);
}

function checkScaleField(
  subject: Subject,
  value: JsonObject,
  jsonPath: string | undefined,
  expected: string,
  accepts: (value: Json) => boolean,
): void {
  if (!jsonPath) return;
  let field = Field.rootOf(subject, value);
  for (const name of jsonPath.slice(1).split('.')) {
    if (!field.isSet) return;
    if (!isJsonObject(field.value))
      return field.refuseValue(`is not a mapping, and the scale subresource reads ${jsonPath}`);
    if (!Object.hasOwn(field.value, name)) return;
    field = field.at(name);
  }
  const held = (field.value ?? null) as Json;
  if (!accepts(held))
    field.refuse(`${subject.quote(field.path, held)} is not ${expected}, which the scale subresource needs`);
}
