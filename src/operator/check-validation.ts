import { KeelsonError } from '../core/errors.js';
import { formatFieldPath } from '../core/json/field-path.js';
import { groupKindOf, isKind } from '../core/kind.js';
import type { AnyResource } from '../crd/resource.js';
import { definedSchemaOf } from '../schema/defined-schema.js';
import type { Webhook } from '../webhooks/options.js';

/** A check that a schema leaves to a webhook is made by no one, unless a validating webhook is sent each write. */
export function checkIsValidated(version: AnyResource, webhooks: readonly Webhook[]): void {
  const [path] = definedSchemaOf(version)?.leftToWebhook ?? [];
  if (path === undefined || version.options.served === false) return;
  const operations = webhooks.flatMap((webhook) => {
    if (webhook.type !== 'validating') return [];
    const { kind, registration } = webhook;
    const isSent =
      registration.matchPolicy === 'Exact' ? isKind(kind, version) : groupKindOf(kind) === groupKindOf(version);
    return isSent ? webhook.operations : [];
  });
  if (operations.includes('CREATE') && operations.includes('UPDATE')) return;
  throw new KeelsonError(
    `${formatFieldPath(path)} of ${version.kind} ${version.version} has leaveToWebhook, but no validating webhook is sent its CREATE and UPDATE; add one that calls ${version.kind}.validate`,
  );
}
