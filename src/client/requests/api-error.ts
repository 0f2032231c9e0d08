// Turns an error response into an `ApiError`, the counterpart of apimachinery's `StatusError`.
import { ApiError, isApiError, type Status } from '../../core/errors.js';
import { isJsonObject } from '../../core/json/data.js';

/** The reason to assume for a response that has no Status body, as from a proxy or for an unknown path. */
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
/**
 * Matches the copy of the whole patched object that the server puts before the cause of an invalid patch. It is cut
 * from the message, and stays in `details.causes`.
 */
const ECHOED_PATCH = /^ ?"" is invalid: patch: Invalid value: (?:"[^"\\]*(?:\\.[^"\\]*)*"|\*\*\*): /;

export interface ErrorReply {
  code: number;
  text: string;
  server: string;
  /** Masks credentials and Secret values in the server's text. */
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

/** Whether the error is an `ApiError` with this reason in `details.causes`. */
export function hasCause(error: unknown, reason: string): boolean {
  return isApiError(error) && (error.status.details?.causes ?? []).some((cause) => cause.reason === reason);
}

/** A copy of an `ApiError` with another message. */
export function reworded({ status, code }: ApiError, message: string): ApiError {
  return new ApiError({ ...status, code, message });
}
