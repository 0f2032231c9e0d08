import { abortable } from '../../core/async/abort.js';
import { TimeoutError } from '../../core/errors.js';
import { type Credentials, type CredentialSource, LONGEST_RENEWAL_MINUTES } from './credentials.js';

/** Credentials that are good until a moment, by `Date.now()`. */
export interface Grant extends Credentials {
  expiresAt: number;
}

/** Whatever gives out credentials that expire. */
export interface Issuer {
  /** Names it in a timeout's message. */
  readonly title: string;
  /** Whether it may wait for a person to log in. */
  readonly mayPrompt?: boolean;
  /** `refused` are the last ones, if the server has turned them down. */
  issue(signal: AbortSignal, refused: Credentials | undefined): Promise<Grant>;
}

/**
 * Keeps a grant until it expires or is refused. Callers share one renewal, which outlives their deadlines: a login may
 * be slower than any request, and a refresh token may be good only once.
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
