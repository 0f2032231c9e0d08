import type { Client } from '../../client/client.js';
import type { LogOptions } from './log-options.js';
import { linesIn, type LogPiece, type LogSource, NEWLINE, readLines, TIMESTAMP } from './read-log.js';

const MAX_TIMESTAMP_LENGTH = 40;

/**
 * Reads one container's log as whole lines. It asks for timestamps, so that each read can resume after the last line of
 * the one before.
 */
export class LogCursor {
  readonly #options: LogOptions;
  readonly #madeAt = new Date();
  #hasOpened = false;
  #lastStamp: string | undefined;
  /** False with `limitBytes`, since the timestamps that resuming needs would count towards that limit. */
  readonly canResume: boolean;

  constructor(options: LogOptions) {
    this.#options = options;
    this.canResume = options.limitBytes === undefined;
  }

  async *read(kube: Client, source: LogSource): AsyncGenerator<LogPiece, void> {
    const { timestamps = false } = this.#options;
    const terms = { ...this.#options, ...this.#position(), timestamps: timestamps || this.canResume };
    this.#hasOpened = true;
    // The server rounds `sinceTime` down to a second, so it repeats some lines, which are skipped here.
    let givenUpTo = this.#lastStamp;
    for await (const { bytes } of readLines(kube, source, terms)) {
      const lines: Buffer[] = [];
      for (const line of linesIn(bytes)) {
        const [prefix = '', stamp] =
          (this.canResume && TIMESTAMP.exec(line.toString('latin1', 0, MAX_TIMESTAMP_LENGTH))) || [];
        if (stamp !== undefined && givenUpTo !== undefined && stamp <= givenUpTo) continue;
        givenUpTo = undefined;
        this.#lastStamp = stamp ?? this.#lastStamp;
        lines.push(timestamps ? line : line.subarray(prefix.length));
      }
      if (lines.length === 0) continue;
      // An unfinished last line gets a newline, since a line of another container's log may come next.
      if (bytes.at(-1) !== NEWLINE) lines.push(Buffer.of(NEWLINE));
      yield { source, bytes: Buffer.concat(lines) };
    }
  }

  #position(): LogOptions {
    if (!this.#hasOpened) return {};
    const { tail, sinceMs, sinceTime } = this.#options;
    // With `tail` or `sinceMs`, a first read that gave no line may have skipped older ones, which must not appear now.
    const start = (tail ?? sinceMs) === undefined ? sinceTime : this.#madeAt;
    return { tail: undefined, sinceMs: undefined, sinceTime: this.#lastStamp ?? start };
  }
}
