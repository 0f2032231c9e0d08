import { oneLine, type Status } from '../../core/errors.js';
import { formatFieldPath } from '../../core/json/field-path.js';
import { splitApiVersion } from '../../core/kind.js';
import type { AdmissionRequest } from './request.js';
import type { DenyOptions } from './types.js';

export interface Denial extends DenyOptions {
  message: string;
}

/** Denials that name fields make a 422 with causes, as the API server's own validation does. Any others make a 403. */
export function statusOf(denials: Denial[], request: AdmissionRequest, mask: (text: string) => string): Status {
  const causes = denials.map(({ message, field, reason = 'FieldValueInvalid' }) => ({
    reason: mask(reason),
    message: mask(message),
    ...(field !== undefined && { field: mask(typeof field === 'string' ? field : formatFieldPath(field)) }),
  }));
  const message = causes.map((cause) => (cause.field ? `${cause.field}: ${cause.message}` : cause.message)).join('; ');
  if (causes.every(({ field }) => field === undefined)) return failure(403, 'Forbidden', message);
  const { kind, name = '' } = request;
  const details = { name, group: splitApiVersion(kind.apiVersion).group, kind: kind.kind, causes };
  return { ...failure(422, 'Invalid', message), details };
}

export function failure(code: number, reason: string, message: string): Status {
  return { status: 'Failure', code, reason, message };
}

/** A warning travels in an HTTP header, and the API server drops one that has a line break. */
export function warningsOf(messages: string[], mask: (text: string) => string): string[] {
  return messages.map((message) => oneLine(mask(message)));
}
