import type { Client } from '../../client/client.js';
import type { LogOptions } from './log-options.js';
import { linesIn, type LogPiece, type LogSource, NEWLINE, readLines, STAMP } from './read-log.js';

const LONGEST_STAMP = 40;

/** Reads one container's log as whole lines, each time from where it left off, which it knows by their timestamps. */
export class LogCursor {
  readonly #options: LogOptions;
  readonly #madeAt = new Date();
  #hasOpened = false;
  #lastStamp: string | undefined;
  /** Timestamps would count towards a limit on bytes. */
  readonly canResume: boolean;

  constructor(options: LogOptions) {
    this.#options = options;
    this.canResume = options.limitBytes === undefined;
  }

  async *read(kube: Client, source: LogSource): AsyncGenerator<LogPiece, void> {
    const { timestamps = false } = this.#options;
    const terms = { ...this.#options, ...this.#position(), timestamps: timestamps || this.canResume };
    this.#hasOpened = true;
    // The server rounds the time down to a second.
    let givenUpTo = this.#lastStamp;
    for await (const { bytes } of readLines(kube, source, terms)) {
      const lines: Buffer[] = [];
      for (const line of linesIn(bytes)) {
        const [prefix = '', stamp] = (this.canResume && STAMP.exec(line.toString('latin1', 0, LONGEST_STAMP))) || [];
        if (stamp !== undefined && givenUpTo !== undefined && stamp <= givenUpTo) continue;
        givenUpTo = undefined;
        this.#lastStamp = stamp ?? this.#lastStamp;
        lines.push(timestamps ? line : line.subarray(prefix.length));
      }
      if (lines.length === 0) continue;
      // Another log's line may come next.
      if (bytes.at(-1) !== NEWLINE) lines.push(Buffer.of(NEWLINE));
      yield { source, bytes: Buffer.concat(lines) };
    }
  }

  #position(): LogOptions {
    if (!this.#hasOpened) return {};
    const { tail, sinceMs, sinceTime } = this.#options;
    // These two may have passed over earlier lines without giving any.
    const start = (tail ?? sinceMs) === undefined ? sinceTime : this.#madeAt;
    return { tail: undefined, sinceMs: undefined, sinceTime: this.#lastStamp ?? start };
  }
}
