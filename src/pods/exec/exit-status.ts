// The error channel of the remote command protocol, on which the server sends a `Status` when a command ends.
import { ApiError, isNetworkError, NetworkError, type Status } from '../../core/errors.js';
import { isJsonObject } from '../../core/json/data.js';

/** A real Status is a few hundred bytes. Anything beyond this limit is dropped. */
const MAX_BYTES = 1024 * 1024;

/** Gathers what arrives on the error channel: a Status for exec and attach, and plain text for a port-forward. */
export class ErrorChannel {
  readonly #chunks: Buffer[] = [];
  #bytes = 0;

  add(bytes: Buffer): void {
    this.#bytes += bytes.length;
    if (this.#bytes <= MAX_BYTES) this.#chunks.push(bytes);
  }

  get text(): string {
    return Buffer.concat(this.#chunks).toString();
  }
}

/**
 * The exit code in the Status that ends a command. `failure` is the error that broke the connection, if there was one,
 * and `title` names the command in messages.
 */
export function exitCodeOf({ text }: ErrorChannel, failure: unknown, title: string): number {
  const status = statusIn(text);
  if (status === undefined) {
    const detail = isNetworkError(failure) ? failure.message : text || 'the connection closed';
    throw new NetworkError(`${title} gave no exit status: ${detail}`, {
      cause: isNetworkError(failure) ? failure.cause : undefined,
    });
  }
  if (status.status === 'Success') return 0;
  const code = status.details?.causes?.find(({ reason }) => reason === 'ExitCode')?.message ?? '';
  if (status.reason === 'NonZeroExitCode' && /^-?\d+$/.test(code)) return Number(code);
  throw new ApiError({ ...status, code: status.code ?? 500 });
}

function statusIn(text: string): Status | undefined {
  try {
    const status: unknown = JSON.parse(text);
    return isJsonObject(status) && typeof status['status'] === 'string' ? status : undefined;
  } catch {
    return undefined;
  }
}
