// The client's side of the remote command protocol (`v4.channel.k8s.io` and v5), as in client-go's `remotecommand`.
import { type Readable, Writable } from 'node:stream';

import type { AbortScope } from '../../core/async/abort.js';
import { KeelsonError } from '../../core/errors.js';
import type { Link } from '../../transport/upgrade/link.js';
import { inputOf, Output } from './channel-streams.js';
import { exitCodeOf, ErrorChannel } from './exit-status.js';

export const Channel = { stdin: 0, stdout: 1, stderr: 2, status: 3, resize: 4 } as const;

/**
 * A v4 WebSocket cannot signal the end of input. A command that is silent for this long after its input ended is taken
 * to be waiting for more.
 */
const SILENCE_AFTER_INPUT_MS = 10_000;

/** A terminal's size in characters. `process.stdout` will do. */
export interface TerminalSize {
  columns: number;
  rows: number;
}

/** A command that runs in a container, or the container's own. */
export interface Session {
  /** Ending it ends the command's input. It needs the option `stdin: true`, and is destroyed when the command exits. */
  readonly stdin: Writable;
  /**
   * As with a child process, read or `resume()` both this and `stderr`, or a full one holds up the command. Destroying
   * either one early closes the session. If the session fails, they fail after giving what had arrived.
   */
  readonly stdout: Readable;
  /** Empty with a TTY, where everything goes to `stdout`. */
  readonly stderr: Readable;
  /** Rejects if the connection ends with no exit status, or the command could not be started. */
  readonly exitCode: Promise<number>;
  /** Tells the command of a new terminal size. It needs the option `tty`. */
  resize(size: TerminalSize): void;
  /** Drops the connection, and resolves when that is done. Kubernetes sends the command no signal. */
  close(): Promise<void>;
}

export interface SessionTerms {
  /** Names the command in a message. */
  title: string;
  hasStdin: boolean;
  hasTty: boolean;
  /** The session's abort scope. Aborting it closes the connection. */
  scope: AbortScope;
  /** Called, when the command ends, with the text of the Status on the error channel. */
  onErrorChannel?: ((text: string) => void) | undefined;
}

export function sessionOn(link: Link, { title, hasStdin, hasTty, scope, onErrorChannel }: SessionTerms): Session {
  const leave = (error?: Error | null): void =>
    scope.abort(error ?? new KeelsonError(`${title} was left before its end`));
  const onRoom = (): void => {
    if (!stdout.isFull && !stderr.isFull) link.resume();
  };
  const [stdout, stderr] = [new Output(onRoom), new Output(onRoom)];
  const stdin = hasStdin ? stdinOf(link, title, leave) : noStdin();
  const errorChannel = new ErrorChannel();
  for (const output of [stdout, stderr]) output.once('close', () => leave(output.errored));

  link.receive((channel, bytes) => {
    if (channel === Channel.status) errorChannel.add(bytes);
    const output = channel === Channel.stdout ? stdout : channel === Channel.stderr ? stderr : undefined;
    output?.add(bytes);
    if (output?.isFull === true) link.pause();
  });

  const conclude = (failure?: unknown): number => {
    scope.release();
    stdin.destroy();
    try {
      scope.signal.throwIfAborted();
      onErrorChannel?.(errorChannel.text);
      const exitCode = exitCodeOf(errorChannel, failure, title);
      for (const output of [stdout, stderr]) output.push(null);
      return exitCode;
    } catch (error) {
      for (const output of [stdout, stderr]) output[scope.signal.aborted ? 'destroy' : 'fail'](error as Error);
      throw error;
    }
  };
  const exitCode = link.closed.then(conclude, conclude);
  // This handles a rejection of `exitCode`, since a caller may only read the streams and learn of a failure from them.
  const settled = exitCode.then(
    () => {},
    () => {},
  );

  return {
    stdin,
    stdout,
    stderr,
    exitCode,
    resize(size) {
      if (!hasTty) throw new KeelsonError('resize needs a session with the option tty');
      link.send(Channel.resize, sizeMessage(size));
    },
    close: () => (leave(), settled),
  };
}

export function sizeMessage({ columns, rows }: TerminalSize): Buffer {
  if (![columns, rows].every((count) => Number.isInteger(count) && count >= 0 && count < 2 ** 16)) {
    throw new KeelsonError('the columns and rows of a terminal must be whole numbers from 0 to 65,535');
  }
  return Buffer.from(`${JSON.stringify({ Width: columns, Height: rows })}\n`);
}

/**
 * The session's stdin. Destroying it before its end closes the session, so that the command cannot take part of its
 * input for the whole.
 */
function stdinOf(link: Link, title: string, leave: (error?: Error | null) => void): Writable {
  const giveUp = (): void => {
    const cause = `the server speaks only ${link.protocol}, which cannot say that the input has ended`;
    leave(new KeelsonError(`${title} seems to wait for more input: ${cause}`));
  };
  const onEnd = (): void => (link.canEnd ? link.end(Channel.stdin) : link.whenSilent(SILENCE_AFTER_INPUT_MS, giveUp));
  const stdin = inputOf(link, Channel.stdin, onEnd).on('error', () => {});
  return stdin.once('close', () => stdin.writableFinished || leave(stdin.errored));
}

function noStdin(): Writable {
  return new Writable({ write: (_, __, done) => done(new KeelsonError('writing needs a session with stdin: true')) });
}
