import { ApiError, isNetworkError, NetworkError, type Status } from '../../core/errors.js';
import { isJsonObject } from '../../core/json/data.js';

/** A Status is a few hundred bytes. */
const MAX_BYTES = 1024 * 1024;

/** Gathers the text of a link's error channel. */
export class Verdict {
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

/** The exit code in the Status that ends a command. `failure` is what broke the link, if anything did. */
export function exitCodeOf({ text }: Verdict, failure: unknown, title: string): number {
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
