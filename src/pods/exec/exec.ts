// `kubectl exec` and `kubectl attach`, with the output gathered in memory. start-session.ts has the streaming forms.
import { constants } from 'node:buffer';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';

import type { Client } from '../../client/client.js';
import { KeelsonError } from '../../core/errors.js';
import { checkPodOptions, checkWhole, type PodTarget, withScope } from '../options.js';
import { checkedCommand, type Command, type SessionOptions, startSession } from './start-session.js';

const DEFAULT_MAX_BYTES = 64 * 1024 * 1024;
const OPTIONS = ['container', 'timeoutMs', 'tty', 'stdin', 'encoding', 'maxBytes'];

/** What `attach` takes. */
export interface AttachOptions extends Omit<SessionOptions, 'stdin'> {
  /** The command's whole input. A stream will do. */
  stdin?: string | Uint8Array | Iterable<string | Uint8Array> | AsyncIterable<string | Uint8Array> | undefined;
  /** `'buffer'` gives the output as bytes. By default it is read as UTF-8. */
  encoding?: 'utf8' | 'buffer' | undefined;
  /** The call fails if stdout or stderr is longer than this. By default 64 MiB. */
  maxBytes?: number | undefined;
}

/** What `exec` takes. */
export interface ExecOptions extends AttachOptions, Command {}

/** How a command ended, and what it wrote. */
export interface ExecResult<Output = string> {
  exitCode: number;
  stdout: Output;
  stderr: Output;
}

type AsText = { encoding?: 'utf8' | undefined };
type AsBytes = { encoding: 'buffer' };

/**
 * Runs a command in a container, and gives its exit code and output. A code other than 0 is no error.
 *
 * @example
 * const { exitCode, stdout } = await exec(kube, Deployment, { name: 'web', command: ['cat', '/etc/hostname'] });
 */
export function exec(kube: Client, target: PodTarget, options: ExecOptions & AsBytes): Promise<ExecResult<Buffer>>;
export function exec(kube: Client, target: PodTarget, options: ExecOptions & AsText): Promise<ExecResult>;
export async function exec(kube: Client, target: PodTarget, options: ExecOptions): Promise<ExecResult<unknown>> {
  checkPodOptions('exec', options, [...OPTIONS, 'command']);
  return run(kube, target, options, checkedCommand(options));
}

/** Gives what a container's own process writes from now until it ends. The exit code is 0, whatever the container's is. */
export function attach(kube: Client, target: PodTarget, options: AttachOptions & AsBytes): Promise<ExecResult<Buffer>>;
export function attach(kube: Client, target: PodTarget, options?: AttachOptions & AsText): Promise<ExecResult>;
export async function attach(
  kube: Client,
  target: PodTarget,
  options: AttachOptions = {},
): Promise<ExecResult<unknown>> {
  checkPodOptions('attach', options, OPTIONS);
  return run(kube, target, options, undefined);
}

async function run(
  kube: Client,
  target: PodTarget,
  options: AttachOptions,
  command: readonly string[] | undefined,
): Promise<ExecResult<unknown>> {
  const { encoding = 'utf8', maxBytes = DEFAULT_MAX_BYTES } = options;
  if (encoding !== 'utf8' && encoding !== 'buffer') throw new KeelsonError('encoding must be "utf8" or "buffer"');
  checkWhole('maxBytes', maxBytes, 0);
  const limit = Math.min(maxBytes, encoding === 'utf8' ? constants.MAX_STRING_LENGTH : constants.MAX_LENGTH);
  const input = options.stdin === undefined ? undefined : chunksOf(options.stdin);

  return withScope(kube, command === undefined ? 'attach' : 'exec', options, async (scope) => {
    // A stream may fail while the session is still opening.
    (input as Partial<Readable> | undefined)?.once?.('error', (error) => scope.abort(error));
    const terms = { ...options, stdin: input !== undefined, signal: scope.signal, timeoutMs: undefined };
    const session = await startSession(kube, target, terms, command);
    // Errors can be ignored here: an input that fails also fails the session, and a command may exit without reading
    // all of its input.
    if (input !== undefined) pipeline(input, session.stdin).catch(() => {});
    const read = async (name: 'stdout' | 'stderr'): Promise<unknown> => {
      const bytes = await readUpTo(session[name], limit, name);
      return encoding === 'utf8' ? bytes.toString() : bytes;
    };
    const [stdout, stderr] = await Promise.all([read('stdout'), read('stderr')]);
    return { exitCode: await session.exitCode, stdout, stderr };
  });
}

function chunksOf(stdin: NonNullable<AttachOptions['stdin']>): Iterable<unknown> | AsyncIterable<unknown> {
  if (typeof stdin === 'string' || ArrayBuffer.isView(stdin)) return [stdin];
  if (Symbol.iterator in Object(stdin) || Symbol.asyncIterator in Object(stdin)) return stdin;
  throw new KeelsonError('stdin must be text, bytes or a stream; startExec and startAttach give one to write to');
}

async function readUpTo(output: Readable, limit: number, name: string): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of output as AsyncIterable<Buffer>) {
    length += chunk.length;
    chunks.push(chunk);
    if (length <= limit) continue;
    const hint = 'raise maxBytes, or stream it with startExec or startAttach';
    output.destroy(new KeelsonError(`the command's ${name} is larger than the limit of ${limit} bytes; ${hint}`));
  }
  return Buffer.concat(chunks);
}
