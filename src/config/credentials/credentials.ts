import { abortable } from '../../core/async/abort.js';
import { ConfigError } from '../../core/errors.js';
import type { ClientCertificate } from '../../transport/contract.js';

/** What authenticates a request. */
export interface Credentials {
  /** The value of the `Authorization` header. */
  authorization?: string | undefined;
  certificate?: ClientCertificate | undefined;
}

/** Supplies the credentials for each request, and renews them where it can. */
export interface CredentialSource {
  /** The credentials to send now. */
  current(signal: AbortSignal): Credentials | Promise<Credentials>;
  /** Reports that the server answered 401 to these credentials, so that `current` looks for newer ones. */
  refused(credentials: Credentials): void;
  /** Cancels a renewal that is in progress. */
  close?(): void;
  /** Names what `current` is waiting for, such as a credential plugin, for the message of a timeout. */
  readonly awaited?: string | undefined;
  /** The total time spent in logins that may be interactive, including one in progress. */
  readonly loginMs?: number;
}

/** The limit on one renewal of credentials. It is long enough to log in with a browser. */
export const LONGEST_RENEWAL_MINUTES: number = 5;

export const ANONYMOUS: CredentialSource = { current: () => ({}), refused: () => {} };

/**
 * The `Authorization` value for a token. It calls `refuse` for a token that is invalid in a header, since Node's own
 * error would print the token.
 */
export function bearer(token: unknown, refuse: (problem: string) => never): string {
  const text = typeof token === 'string' ? token.trim() : '';
  return /^[ -~]+$/.test(text) ? `Bearer ${text}` : refuse('must be one line of ASCII');
}

/**
 * A source that calls the user's `token` function before each request. An error from that function is passed on
 * unchanged.
 */
export function tokenFunctionSource(token: () => string | Promise<string>): CredentialSource {
  const refuse = (problem: string): never => {
    throw new ConfigError(`what the token function gives ${problem}`);
  };
  return {
    current: async (signal) => ({ authorization: bearer(await abortable(Promise.resolve(token()), signal), refuse) }),
    refused: () => {},
  };
}
