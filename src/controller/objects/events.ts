import type { Client } from '../../client/client.js';
import type { CallOptions } from '../../client/options.js';
import { hasCause } from '../../client/requests/api-error.js';
import { isApiError, KeelsonError } from '../../core/errors.js';
import type { DeepReadonly, ObjectBase } from '../../core/object.js';
import { checkOptions } from '../../core/options.js';

/** Something that happened to an object, as `kubectl describe` shows it. */
export interface EventFields {
  /** One word in CamelCase, such as `Scaled`. */
  reason: string;
  /** Cut to the 1,024 bytes that the events API allows. */
  message: string;
  /** By default `Normal`. */
  type?: 'Normal' | 'Warning' | undefined;
}

/** What `recordEvent` takes. */
export interface EventOptions extends EventFields, CallOptions {
  /** Who reports it, such as a controller's name. */
  component: string;
}

const EVENT = { apiVersion: 'v1', kind: 'Event' };
const MAX_MESSAGE_BYTES = 1024;
/** The longest prefix that, with a dot and the digest, fits the 253 characters of a name. */
const MAX_PREFIX_LENGTH = 200;

/**
 * Records an Event about an object. One that says the same as an earlier one raises its count instead, also across
 * restarts and replicas, since the name is made from what it says. A namespace that is being deleted gets none.
 */
export async function recordEvent(
  kube: Client,
  object: DeepReadonly<ObjectBase>,
  options: EventOptions,
): Promise<void> {
  checkOptions('recordEvent', options, ['reason', 'message', 'type', 'component', 'signal', 'timeoutMs'], {
    type: ['Normal', 'Warning'],
  });
  const { reason, message, type = 'Normal', component, ...call } = options;
  if (!reason || typeof message !== 'string' || !component) {
    throw new KeelsonError('an Event needs a reason, a message and a component');
  }
  const { name, namespace, uid, resourceVersion } = object.metadata;
  const said = { type, reason, message: shortened(message), source: { component }, reportingComponent: component };
  const hash = process.getBuiltinModule('node:crypto').createHash('sha256');
  const digest = hash.update(JSON.stringify([uid, said])).digest('hex');
  // The server keeps the Events of a cluster-scoped object in `default`.
  const metadata = { name: `${prefixOf(name)}.${digest.slice(0, 16)}`, namespace: namespace ?? 'default' };
  const now = new Date();

  const involvedObject = { apiVersion: object.apiVersion, kind: object.kind, name, namespace, uid, resourceVersion };
  const first = { ...EVENT, metadata, ...said, involvedObject, count: 1, firstTimestamp: now, lastTimestamp: now };
  try {
    await kube.create(first, call);
  } catch (error) {
    if (hasCause(error, 'NamespaceTerminating')) return;
    if (!isApiError(error, 'AlreadyExists')) throw error;
    await kube.update(EVENT, {
      ...metadata,
      ...call,
      change: (draft) => Object.assign(draft, { count: Number(draft['count'] ?? 1) + 1, lastTimestamp: now }),
    });
  }
}

/** Makes an object's name fit for an Event's. Some kinds, such as Roles, allow characters that Events do not. */
function prefixOf(name: string): string {
  return (
    name
      .slice(0, MAX_PREFIX_LENGTH)
      .toLowerCase()
      .match(/[a-z\d]+/g)
      ?.join('-') ?? 'event'
  );
}

function shortened(message: string): string {
  const text = message.toWellFormed();
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(MAX_MESSAGE_BYTES)).read);
}
