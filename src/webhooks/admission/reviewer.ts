// Answers an AdmissionReview: https://kubernetes.io/docs/reference/access-authn-authz/extensible-admission-controllers/
import { isPromise } from '../../core/async/guarded-call.js';
import { KeelsonError, messageOf, type Status } from '../../core/errors.js';
import { stringifyJson } from '../../core/json/stringify-json.js';
import { isKind } from '../../core/kind.js';
import { isSecret } from '../../core/redaction.js';
import { openReview, type Reviewer, type ReviewScope } from '../review.js';
import { draftOf, patchOf } from './draft.js';
import { type AdmissionRequest, readAdmissionRequest } from './request.js';
import { maskerOf, withheld } from './secrets.js';
import type { AdmissionContext, AdmissionWebhook } from './types.js';
import { type Denial, failure, statusOf, warningsOf } from './verdict.js';

/** A review holds two versions of an object of up to 3 MiB, and Go's escapes can make their JSON several times as long. */
const MAX_REVIEW_BYTES = 16 * 1024 * 1024;

interface AdmissionResponse {
  allowed: boolean;
  status?: Status;
  warnings?: string[];
  patchType?: 'JSONPatch';
  patch?: string;
}

export function admissionReviewer(webhook: AdmissionWebhook, maxBytes: number = MAX_REVIEW_BYTES): Reviewer {
  return {
    maxBytes,
    timeoutSeconds: webhook.registration.timeoutSeconds,
    answer(review, scope): string | Promise<string> {
      const { request, reply } = openReview(review, 'AdmissionReview', 'admission.k8s.io');
      const response = new Admission(webhook, readAdmissionRequest(request), scope).run();
      const write = (settled: AdmissionResponse): string => JSON.stringify(reply(settled));
      return response instanceof Promise ? response.then(write) : write(response);
    },
  };
}

/** One call of a hook. */
class Admission {
  readonly #webhook: AdmissionWebhook;
  readonly #request: AdmissionRequest;
  readonly #scope: ReviewScope;
  /** What the hook is given. */
  readonly #object: unknown;
  /** For a Secret, its versions as they came, which the hook cannot change. */
  readonly #secrets: unknown[] | undefined;
  readonly #denials: Denial[] = [];
  readonly #warnings: string[] = [];
  #hasEnded = false;

  constructor(webhook: AdmissionWebhook, request: AdmissionRequest, scope: ReviewScope) {
    const { kind, object, previous = null } = request;
    this.#webhook = webhook;
    this.#request = request;
    this.#scope = scope;
    this.#object = webhook.type === 'mutating' ? draftOf(object) : object;
    this.#secrets = isSecret(kind) ? [draftOf(object), draftOf(previous)] : undefined;
  }

  /** A synchronous hook is answered at once, which spares the review a timer and a promise. */
  run(): AdmissionResponse | Promise<AdmissionResponse> {
    const { hook, kind } = this.#webhook;
    const sent = this.#request.kind;
    if (sent.apiVersion !== kind.apiVersion || sent.kind !== kind.kind) {
      const problem = `it is for ${kind.apiVersion} ${kind.kind}, but its configuration sent it ${sent.apiVersion} ${sent.kind}`;
      return this.#failed(new KeelsonError(problem));
    }
    const threw = (thrown: unknown): AdmissionResponse => this.#failed(this.#secrets ? withheld(thrown) : thrown);
    try {
      const result = hook(this.#object as never, this.#context() as never);
      if (!isPromise(result)) return this.#ended(result);
      return Promise.resolve(result)
        .then((settled) => this.#ended(settled))
        .catch(threw);
    } catch (thrown) {
      return threw(thrown);
    }
  }

  #context(): AdmissionContext<unknown> {
    const { operation, previous, user, dryRun, subresource, name, namespace } = this.#request;
    const scope = this.#scope;
    return {
      operation,
      previous,
      user,
      dryRun,
      subresource,
      name,
      namespace,
      get signal(): AbortSignal {
        return scope.signal;
      },
      deny: (message, options) => {
        if (!this.#hasEnded) this.#denials.push({ ...options, message: messageOf(message) });
        else scope.hookFailed(new KeelsonError('deny was called after the hook had ended; an await may be missing'));
      },
      warn: (message) => void this.#warnings.push(messageOf(message)),
    };
  }

  #ended(result: unknown): AdmissionResponse {
    this.#hasEnded = true;
    const { type, kind } = this.#webhook;
    if (this.#denials.length > 0)
      return this.#withWarnings({ allowed: false, status: statusOf(this.#denials, this.#request, this.#masker()) });
    // To allow the request would pass what the hook's author meant to refuse.
    if (type === 'validating' && result === false)
      return this.#failed(new KeelsonError('it returned false; a hook refuses a request by calling deny'));
    // The API server refuses a patch to a deletion.
    if (type === 'validating' || this.#request.operation === 'DELETE') return this.#withWarnings({ allowed: true });

    const operations = patchOf(this.#request.object, isKind(result, kind) ? result : this.#object);
    if (operations.length === 0) return this.#withWarnings({ allowed: true });
    const patch = Buffer.from(stringifyJson(operations)).toString('base64');
    return this.#withWarnings({ allowed: true, patchType: 'JSONPatch', patch });
  }

  #failed(thrown: unknown): AdmissionResponse {
    this.#hasEnded = true;
    this.#scope.hookFailed(thrown);
    const status = failure(500, 'InternalError', `the hook failed: ${messageOf(thrown)}`);
    return this.#withWarnings({ allowed: false, status });
  }

  #withWarnings(response: AdmissionResponse): AdmissionResponse {
    return this.#warnings.length === 0
      ? response
      : { ...response, warnings: warningsOf(this.#warnings, this.#masker()) };
  }

  #masker(): (text: string) => string {
    return this.#secrets ? maskerOf([...this.#secrets, this.#object]) : (text) => text;
  }
}
