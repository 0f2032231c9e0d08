import { readFileSync } from 'node:fs';

import { ConfigError } from '../core/errors.js';
import { describeFileError } from '../core/system-error.js';
import { decodeText } from '../core/text.js';

/** Token files rotate; client-go reads them again about this often. */
const REREAD_AFTER_MS = 60_000;

/** Gives the bearer token to send now. */
export type TokenSource = () => string;

/** Node's own error for a bad header value would print the token. */
export function isSendableToken(token: string): boolean {
  return /^[ -~]+$/.test(token);
}

/** Follows a token file. If a later read fails, the last good token stays in use. */
export function tokenFromFile(path: string): TokenSource {
  let token = readToken(path);
  let readAt = performance.now();
  return () => {
    if (performance.now() - readAt >= REREAD_AFTER_MS) {
      readAt = performance.now();
      try {
        token = readToken(path);
      } catch {
        // The file may be in the middle of its rotation.
      }
    }
    return token;
  };
}

function readToken(path: string): string {
  let token: string;
  try {
    token = decodeText(readFileSync(path), undefined).trim();
  } catch (cause) {
    throw new ConfigError(`${path}: cannot read this token file: ${describeFileError(cause)}`, { cause });
  }
  if (!isSendableToken(token)) throw new ConfigError(`${path}: a token file must hold one line of ASCII`);
  return token;
}
