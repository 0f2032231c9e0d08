// What becomes of a custom object before the server validates it, and on its way through storage: pruning and defaulting.
import type { JsonObject } from '../../core/json/data.js';
import { splitApiVersion } from '../../core/kind.js';
import { MAX_DEFAULTED_NODES } from '../../core/limits.js';
import type { CrdSpec, CrdVersion } from '../../schema/crd.js';
import { applyDefaults, prune } from '../../schema/structural.js';
import { problemOf } from '../finding.js';
import { reportDecodingFault } from '../rules/decoding.js';
import type { Subject } from '../subject.js';
import { decodeResourceFields, embeddedResourcesIn } from './resource-fields.js';
import { schemaOf, versionNamed } from './served-version.js';

const TOO_MANY_DEFAULTS = `the CRD's defaults add more than the limit of ${MAX_DEFAULTED_NODES} values`;

/** The subject's object as the server is about to validate it, or `undefined` if it does not get that far. */
export function decodeCustomObject(subject: Subject, version: CrdVersion): JsonObject | undefined {
  const schema = schemaOf(version);
  const { pruned, unknownFields } = prune(subject.object, schema, true);
  const value = pruned as JsonObject;
  for (const field of unknownFields) reportDecodingFault(subject, field, { root: schema });
  decodeResourceFields(subject, value, [], true);
  for (const { resource, path } of embeddedResourcesIn(value, schema))
    if (path.length > 0) decodeResourceFields(subject, resource, path, true);
  if (subject.findings.some(({ rule }) => rule === 'schema')) return subject.stopBefore("the CRD's schema and rules");

  if (!applyDefaults(value, schema)) {
    subject.report('over-limit', [], TOO_MANY_DEFAULTS);
    return undefined;
  }
  if (version.subresources?.status !== undefined) delete value['status'];
  return value;
}

/**
 * The object's older self as the server reads it from storage, in the version of the update and under today's CRD. `older` is
 * the CRD under which it was stored. If it cannot be told, that is reported.
 */
export function storedSelfOf(
  subject: Subject,
  older: CrdSpec,
  spec: CrdSpec,
  version: CrdVersion,
): JsonObject | undefined {
  const olderSelf = subject.olderSelf();
  if (olderSelf === undefined) return undefined;
  const judgeAsCreate = (reason: string): undefined => {
    subject.report('no-older-version', [], `was judged as a create, since ${reason}`);
    return undefined;
  };
  const [oldApiVersion, { apiVersion }] = [olderSelf.object.apiVersion, subject.object];
  const hasWebhook = spec.conversion?.strategy === 'Webhook';
  if (hasWebhook && oldApiVersion !== apiVersion) return judgeAsCreate('only a webhook can convert its older self');
  const written = versionNamed(older, splitApiVersion(oldApiVersion).version) ?? version;
  const value = decodeCustomObject(olderSelf, written);
  if (value === undefined) {
    const fault = olderSelf.findings.find(({ rule }) => rule !== 'unknown-field')!;
    return judgeAsCreate(`its older self cannot be read: ${problemOf(fault)}`);
  }
  // A webhook is trusted to convert the object to the storage version and back without loss.
  const stored = hasWebhook ? written : older.versions!.find((each) => each!.storage)!;
  const read = schemaOf(versionNamed(spec, stored.name) ?? version);
  const kept = prune(prune(value, schemaOf(stored), true).pruned, read, true).pruned;
  if (!applyDefaults(kept, read)) return judgeAsCreate(`its older self cannot be read: ${TOO_MANY_DEFAULTS}`);
  return { ...(prune(kept, schemaOf(version), true).pruned as JsonObject), apiVersion };
}
