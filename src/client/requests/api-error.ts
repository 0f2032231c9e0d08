import { ApiError, isApiError, type Status } from '../../core/errors.js';
import { isJsonObject } from '../../core/json/data.js';

/** For refusals that come with no Status, as from a proxy, or for a path that the server does not have. */
const REASONS = new Map([
  [400, 'BadRequest'],
  [401, 'Unauthorized'],
  [403, 'Forbidden'],
  [404, 'NotFound'],
  [405, 'MethodNotAllowed'],
  [409, 'Conflict'],
  [410, 'Gone'],
  [413, 'RequestEntityTooLarge'],
  [429, 'TooManyRequests'],
  [500, 'InternalError'],
  [503, 'ServiceUnavailable'],
  [504, 'Timeout'],
]);
const LONGEST_EXCERPT = 200;
/** The server buries the cause behind the whole patched object. `details.causes` still has it all. */
const ECHOED_PATCH = /^ ?"" is invalid: patch: Invalid value: (?:"[^"\\]*(?:\\.[^"\\]*)*"|\*\*\*): /;

export interface ErrorReply {
  code: number;
  text: string;
  server: string;
  /** Hides what must not reach a message. */
  mask: (text: string) => string;
}

export function apiErrorOf({ code, text, server, mask }: ErrorReply): ApiError {
  const status = parseStatus(text, mask);
  if (status === undefined) {
    const excerpt = mask(text).trim().slice(0, LONGEST_EXCERPT);
    const message = `${server} answered with status ${code}${excerpt === '' ? '' : `: ${excerpt}`}`;
    return new ApiError({ status: 'Failure', code, reason: REASONS.get(code) ?? '', message });
  }
  // The server's whole message is "Unauthorized", which leaves a user with several clusters guessing.
  if (code === 401) status.message = `${server} does not accept the credentials: ${status.message ?? 'Unauthorized'}`;
  if (status.message !== undefined) status.message = status.message.replace(ECHOED_PATCH, 'the patch is invalid: ');
  return new ApiError({ ...status, code });
}

function parseStatus(text: string, mask: (text: string) => string): Status | undefined {
  try {
    const reply: unknown = JSON.parse(text, (key, value: unknown) =>
      key === 'message' && typeof value === 'string' ? mask(value) : value,
    );
    return isJsonObject(reply) && reply['kind'] === 'Status' ? reply : undefined;
  } catch {
    return undefined;
  }
}

/** A 404 that names no object is about the path: the kind or the subresource is not served. */
export function isMissingPath(error: ApiError): boolean {
  return error.code === 404 && error.status.details?.name === undefined;
}

/** Whether the server gave this among the causes of a refusal. */
export function hasCause(error: unknown, reason: string): boolean {
  return isApiError(error) && (error.status.details?.causes ?? []).some((cause) => cause.reason === reason);
}

/** The same refusal, in clearer words. */
export function reworded({ status, code }: ApiError, message: string): ApiError {
  return new ApiError({ ...status, code, message });
}
