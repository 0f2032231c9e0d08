import { Readable, type ReadableOptions } from 'node:stream';

/** A terminal's output stream, such as `process.stdout`. */
export interface ResizableStream {
  columns: number;
  rows: number;
  on(event: 'resize', cb: () => void): void;
}

/** A terminal's size, in characters. */
export interface TerminalSize {
  height: number;
  width: number;
}

/** Whether a stream is a terminal's, and so has a size. */
export function isResizable(stream: unknown): stream is ResizableStream {
  const { on } = (stream ?? {}) as Partial<ResizableStream>;
  return typeof on === 'function' && 'rows' in (stream as object) && 'columns' in (stream as object);
}

/** A stream of a terminal's sizes, each a `TerminalSize` in JSON, for the resize channel of an exec or an attach. */
export class TerminalSizeQueue extends Readable {
  constructor(opts: ReadableOptions = {}) {
    super({ ...opts, read: () => {} });
  }

  /** Queues the terminal's size now, and after each change. */
  handleResizes(terminal: ResizableStream): void {
    const queue = (): unknown => this.push(JSON.stringify({ height: terminal.rows, width: terminal.columns }));
    queue();
    terminal.on('resize', queue);
  }
}
