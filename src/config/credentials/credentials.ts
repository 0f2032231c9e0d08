import { abortable } from '../../core/async/abort.js';
import { ConfigError } from '../../core/errors.js';
import type { ClientCertificate } from '../../transport/contract.js';

/** What proves who sends a request. */
export interface Credentials {
  /** The value of the header. */
  authorization?: string | undefined;
  certificate?: ClientCertificate | undefined;
}

export interface CredentialSource {
  /** The credentials to send now. */
  current(signal: AbortSignal): Credentials | Promise<Credentials>;
  /** Tells it that the server has refused these, so that `current` looks for newer ones. */
  refused(credentials: Credentials): void;
  /** Ends whatever it has under way. */
  close?(): void;
  /** What `current` is waiting for at this moment, if anything. */
  readonly awaited?: string | undefined;
  /** The time that logins have taken so far, the one under way included. */
  readonly loginMs?: number;
}

/** Long enough to log in with a browser. */
export const LONGEST_RENEWAL_MINUTES: number = 5;

export const ANONYMOUS: CredentialSource = { current: () => ({}), refused: () => {} };

/** `refuse` is called for a token that no header can hold, since Node's own error would print it. */
export function bearer(token: unknown, refuse: (problem: string) => never): string {
  const text = typeof token === 'string' ? token.trim() : '';
  return /^[ -~]+$/.test(text) ? `Bearer ${text}` : refuse('must be one line of ASCII');
}

/** Asks the caller's own function each time. What that throws is the caller's, and passes through. */
export function tokenFunctionSource(token: () => string | Promise<string>): CredentialSource {
  const refuse = (problem: string): never => {
    throw new ConfigError(`what the token function gives ${problem}`);
  };
  return {
    current: async (signal) => ({ authorization: bearer(await abortable(Promise.resolve(token()), signal), refuse) }),
    refused: () => {},
  };
}
