import { codeOf } from '../../core/errors.js';

/** The server could not be reached, or the connection broke. `code`, and that of the `cause`, is such as `ECONNREFUSED`. */
export class FetchError extends Error {
  override readonly name = 'FetchError';
  type: string;
  code?: string | undefined;
  errno?: string | undefined;

  constructor(message: string, type: string, systemError?: unknown) {
    super(message, { cause: systemError });
    this.type = type;
    this.code = this.errno = codeOf(systemError) as string | undefined;
  }
}

/** A request was aborted. Whatever has this name counts as an instance, as the reason of an `AbortSignal` does. */
export class AbortError extends Error {
  override readonly name = 'AbortError';
  readonly type = 'aborted';

  static override [Symbol.hasInstance](error: unknown): boolean {
    return (error as Error | null | undefined)?.name === 'AbortError';
  }
}
