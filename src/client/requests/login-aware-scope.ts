import { type CredentialSource, LONGEST_RENEWAL_MINUTES } from '../../config/credentials/credentials.js';
import { AbortScope } from '../../core/async/abort.js';
import { after } from '../../core/async/timers.js';

/** A scope whose timeout pauses while a credential plugin runs, since a person may take minutes to log in. */
export class LoginAwareScope extends AbortScope {
  #cancel: (() => void) | undefined;

  /**
   * Aborts after `ms` plus the time spent in logins. That extra time is capped, or a plugin that other requests keep
   * restarting would postpone the timeout for ever.
   */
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
