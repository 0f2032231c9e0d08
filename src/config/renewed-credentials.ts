import { abortable } from '../core/abort.js';
import type { Credentials, CredentialSource } from './credentials.js';

/** Credentials that are good until a moment, by `Date.now()`. */
export interface Grant extends Credentials {
  expiresAt: number;
}

/** Whatever gives out credentials that expire. */
export interface Issuer {
  /** Names it in a timeout's message. */
  readonly title: string;
  /** `refused` are the last ones, if the server has turned them down. */
  issue(signal: AbortSignal, refused: Credentials | undefined): Promise<Grant>;
}

/** Keeps a grant until it expires or is refused. Callers share one renewal, which ends if all of them give up. */
export class RenewedCredentials implements CredentialSource {
  readonly #issuer: Issuer;
  #grant: Grant | undefined;
  #isRefused = false;
  #renewal: { grant: Promise<Grant>; controller: AbortController; callers: number } | undefined;

  constructor(issuer: Issuer) {
    this.#issuer = issuer;
  }

  get awaited(): string | undefined {
    return this.#renewal && this.#issuer.title;
  }

  current(signal: AbortSignal): Grant | Promise<Grant> {
    const grant = this.#grant;
    return grant !== undefined && !this.#isRefused && Date.now() < grant.expiresAt ? grant : this.#renew(signal);
  }

  refused(credentials: Credentials): void {
    if (credentials === this.#grant) this.#isRefused = true;
  }

  async #renew(signal: AbortSignal): Promise<Grant> {
    if (this.#renewal === undefined) {
      const controller = new AbortController();
      const grant = this.#issuer.issue(controller.signal, this.#isRefused ? this.#grant : undefined);
      this.#renewal = { grant, controller, callers: 0 };
    }
    const renewal = this.#renewal;
    renewal.callers++;
    try {
      this.#grant = await abortable(renewal.grant, signal);
      this.#isRefused = false;
      return this.#grant;
    } finally {
      if (--renewal.callers === 0) {
        this.#renewal = undefined;
        renewal.controller.abort();
      }
    }
  }
}
