// What the server and the two kinds of review have in common.
import { KeelsonError } from '../core/errors.js';
import { isJsonObject, type JsonObject } from '../core/json/data.js';

/** A review that gets no verdict. It is answered with an HTTP error, so the webhook's `failurePolicy` decides. */
export class Refusal extends KeelsonError {
  readonly code: number;

  constructor(code: number, message: string) {
    super(message);
    this.code = code;
  }
}

/** What the server offers to the code that answers one review. */
export interface ReviewScope {
  /** Aborts when nobody waits for the answer any more. */
  readonly signal: AbortSignal;
  /** Counts a hook's failure, and tells `onError`. */
  hookFailed(thrown: unknown): void;
}

/** Answers the reviews that come to one path. */
export interface Reviewer {
  readonly maxBytes: number;
  readonly timeoutSeconds: number;
  /** Gives the JSON text of the answer, or throws a `Refusal`. */
  answer(review: unknown, scope: ReviewScope): string | Promise<string>;
}

/** A review's request, and the function that wraps a response to it. */
export interface OpenedReview {
  request: JsonObject;
  reply: (response: object) => object;
}

/** Checks the envelope of an AdmissionReview or a ConversionReview. `v1beta1` has the same fields as `v1`. */
export function openReview(review: unknown, kind: string, group: string): OpenedReview {
  if (!isJsonObject(review) || review['kind'] !== kind) throw new Refusal(400, `the body is no ${kind}`);
  const { apiVersion, request } = review;
  if (apiVersion !== `${group}/v1` && apiVersion !== `${group}/v1beta1`)
    throw new Refusal(400, `the ${kind} must have the apiVersion ${group}/v1`);
  if (!isJsonObject(request)) throw malformed('request', 'an object');
  const { uid } = request;
  if (typeof uid !== 'string' || uid === '') throw malformed('request.uid', 'a string');
  return { request, reply: (response) => ({ apiVersion, kind, response: { uid, ...response } }) };
}

/** The refusal quotes no value, since any may be a Secret's. */
export function malformed(field: string, expected: string): Refusal {
  return new Refusal(400, `the review is malformed: ${field} must be ${expected}`);
}
