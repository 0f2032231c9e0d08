import { type CredentialSource, LONGEST_RENEWAL_MINUTES } from '../../config/credentials/credentials.js';
import { AbortScope } from '../../core/async/abort.js';
import { after } from '../../core/async/timers.js';

/** A scope whose deadline stands still while a credential plugin runs, since a person may take minutes to log in. */
export class LoginAwareScope extends AbortScope {
  #cancel: (() => void) | undefined;

  /** The pauses are limited in sum, or a plugin that other requests keep running would hold off the deadline for good. */
  abortAfterExcludingLogins(ms: number, credentials: CredentialSource, reason: () => Error): void {
    const before = credentials.loginMs ?? 0;
    let grantedMs = 0;
    const expire = (): void => {
      const pausedMs = Math.min((credentials.loginMs ?? 0) - before, LONGEST_RENEWAL_MINUTES * 60_000);
      if (pausedMs <= grantedMs) return this.abort(reason());
      this.#cancel = after(pausedMs - grantedMs, expire);
      grantedMs = pausedMs;
    };
    this.#cancel = after(ms, expire);
  }

  override clearDeadline(): void {
    this.#cancel?.();
    super.clearDeadline();
  }
}
