import { abortable } from '../../core/async/abort.js';
import { TimeoutError } from '../../core/errors.js';
import { type Credentials, type CredentialSource, LONGEST_RENEWAL_MINUTES } from './credentials.js';

/** Credentials that are valid until `expiresAt`, a time on the clock of `Date.now()`. */
export interface Grant extends Credentials {
  expiresAt: number;
}

/** A source of expiring credentials: an exec plugin or an OIDC provider. */
export interface Issuer {
  /** Names the issuer in the message of a timeout. */
  readonly title: string;
  /** Whether `issue` may wait for a person to log in. */
  readonly mayPrompt?: boolean;
  /** Gets new credentials. `refused` holds the previous ones if the server answered 401 to them. */
  issue(signal: AbortSignal, refused: Credentials | undefined): Promise<Grant>;
}

/**
 * Caches a grant until it expires or the server refuses it. Concurrent callers share one renewal, which continues after
 * they time out: a login may be slower than any request, and a refresh token may be valid only once.
 */
export class RenewedCredentials implements CredentialSource {
  readonly #issuer: Issuer;
  #grant: Grant | undefined;
  #isRefused = false;
  #renewal: { grant: Promise<Grant>; controller: AbortController; startedAt: number } | undefined;
  #pastRenewalsMs = 0;

  constructor(issuer: Issuer) {
    this.#issuer = issuer;
  }

  get awaited(): string | undefined {
    return this.#renewal && this.#issuer.title;
  }

  get loginMs(): number {
    if (this.#issuer.mayPrompt !== true) return 0;
    return this.#pastRenewalsMs + (this.#renewal === undefined ? 0 : performance.now() - this.#renewal.startedAt);
  }

  current(signal: AbortSignal): Grant | Promise<Grant> {
    const grant = this.#grant;
    if (grant !== undefined && !this.#isRefused && Date.now() < grant.expiresAt) return grant;
    signal.throwIfAborted();
    if (this.#renewal === undefined) {
      const controller = new AbortController();
      this.#renewal = { startedAt: performance.now(), grant: this.#renew(controller), controller };
    }
    return abortable(this.#renewal.grant, signal);
  }

  refused(credentials: Credentials): void {
    if (credentials === this.#grant) this.#isRefused = true;
  }

  close(): void {
    this.#renewal?.controller.abort();
  }

  async #renew(controller: AbortController): Promise<Grant> {
    const { signal } = controller;
    const giveUp = (): void =>
      controller.abort(new TimeoutError(`${this.#issuer.title} did not answer in ${LONGEST_RENEWAL_MINUTES} minutes`));
    const timer = setTimeout(giveUp, LONGEST_RENEWAL_MINUTES * 60_000).unref();
    try {
      this.#grant = await abortable(this.#issuer.issue(signal, this.#isRefused ? this.#grant : undefined), signal);
      this.#isRefused = false;
      return this.#grant;
    } finally {
      clearTimeout(timer);
      this.#pastRenewalsMs = this.loginMs;
      this.#renewal = undefined;
    }
  }
}
