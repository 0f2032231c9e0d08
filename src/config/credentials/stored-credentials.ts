// The static credentials of a kubeconfig's user: a token, a password or a client certificate, inline or in files.
import { readFileSync } from 'node:fs';

import { describeFileError } from '../../core/system-error.js';
import { decodeText } from '../../core/text.js';
import type { ClientCertificate } from '../../transport/contract.js';
import type { Entry } from '../kubeconfig/entry.js';
import { bearer, type Credentials, type CredentialSource } from './credentials.js';

/** Token and certificate files rotate; client-go reads a token again about this often. */
const REREAD_AFTER_MS = 60_000;

/**
 * Reads the credentials at once, and again each minute and after a 401. If a later read fails, the last good
 * credentials stay in use.
 */
export class StoredCredentials implements CredentialSource {
  readonly #user: Entry;
  #credentials: Credentials;
  #readAt = performance.now();

  constructor(user: Entry) {
    this.#user = user;
    this.#credentials = read(user);
  }

  current(): Credentials {
    if (performance.now() - this.#readAt >= REREAD_AFTER_MS) this.#reread();
    return this.#credentials;
  }

  refused(): void {
    this.#reread();
  }

  #reread(): void {
    this.#readAt = performance.now();
    try {
      this.#credentials = read(this.#user);
    } catch {
      // A file may be in the middle of its rotation.
    }
  }
}

export function isMatchingPair(certificate: ClientCertificate): boolean {
  try {
    process.getBuiltinModule('node:tls').createSecureContext(certificate);
    return true;
  } catch {
    return false;
  }
}

function read(user: Entry): Credentials {
  const [token, basic] = [tokenOf(user), basicOf(user)];
  if (token !== undefined && basic !== undefined) user.fail('it has both a token and a username or password');
  return { authorization: token ?? basic, certificate: certificateOf(user) };
}

function tokenOf(user: Entry): string | undefined {
  const file = user.path('tokenFile');
  const token = user.text('token');
  if (file === undefined) return token && bearer(token, (problem) => user.fail(`its token ${problem}`));
  let text: string;
  try {
    text = decodeText(readFileSync(file), undefined);
  } catch (cause) {
    // As in kubectl, an inline `token` is the fallback for a `tokenFile` that cannot be read.
    if (token !== undefined) return tokenOf(user.with({ tokenFile: null }));
    return user.fail(`cannot read its tokenFile ${file}: ${describeFileError(cause)}`);
  }
  return bearer(text, (problem) => user.fail(`its tokenFile ${file} ${problem}`));
}

function basicOf(user: Entry): string | undefined {
  const pair = `${user.text('username') ?? ''}:${user.text('password') ?? ''}`;
  return pair === ':' ? undefined : `Basic ${Buffer.from(pair).toString('base64')}`;
}

function certificateOf(user: Entry): ClientCertificate | undefined {
  const cert = user.bytes('client-certificate');
  const key = user.bytes('client-key');
  if (cert === undefined && key === undefined) return undefined;
  if (cert === undefined || key === undefined) user.fail('it needs both a client-certificate and a client-key');
  if (!isMatchingPair({ cert, key })) user.fail('its client-certificate and client-key are not a matching pair in PEM');
  return { cert, key };
}
