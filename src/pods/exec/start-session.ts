// `kubectl exec` and `kubectl attach`, as streams.
import type { Client } from '../../client/client.js';
import { KeelsonError } from '../../core/errors.js';
import { qualifiedName } from '../../core/kind.js';
import type { SpdyStream, Upgrade } from '../../transport/contract.js';
import { defaultContainer } from '../containers.js';
import { podOf } from '../find-pod.js';
import { openLink, podPath, V4, V5 } from '../open-link.js';
import { checkPodOptions, type ContainerOptions, type PodTarget, scopeOf, type Timed } from '../options.js';
import { hasCompleted } from '../rank-pods.js';
import { Channel, type Session, sessionOn, type SessionTerms, sizeMessage, type TerminalSize } from './session.js';

/** What `startAttach` takes. */
export interface SessionOptions extends ContainerOptions, Timed {
  /** Opens the command's input. By default it has none. */
  stdin?: boolean | undefined;
  /** Gives the command a terminal, of this size if one is given. */
  tty?: boolean | TerminalSize | undefined;
}

/** What to run. */
export interface Command {
  /** The program and its arguments. No shell reads them. */
  command: readonly string[];
}

/** What `startExec` takes. */
export interface StartExecOptions extends SessionOptions, Command {}

/**
 * Starts a command in a container, and gives its streams.
 *
 * @example
 * const dump = await startExec(kube, pod, { command: ['pg_dump', 'shop'] });
 * dump.stderr.pipe(process.stderr);
 * await pipeline(dump.stdout, createWriteStream('shop.sql'));
 * if ((await dump.exitCode) !== 0) throw new Error('the dump failed');
 */
export async function startExec(kube: Client, target: PodTarget, options: StartExecOptions): Promise<Session> {
  checkPodOptions('startExec', options, ['container', 'timeoutMs', 'tty', 'command'], ['stdin']);
  return startSession(kube, target, options, checkedCommand(options));
}

/** Gives the streams of a container's own process, from now on. The exit code is 0, whatever the container's is. */
export async function startAttach(kube: Client, target: PodTarget, options: SessionOptions = {}): Promise<Session> {
  checkPodOptions('startAttach', options, ['container', 'timeoutMs', 'tty'], ['stdin']);
  return startSession(kube, target, options, undefined);
}

export function checkedCommand({ command }: Command): readonly string[] {
  const words: unknown = command;
  if (!Array.isArray(words) || words.length === 0 || !words.every((word) => typeof word === 'string')) {
    throw new KeelsonError("command must be an array of strings, such as ['ls', '-l']; no shell reads it");
  }
  const bad = words.findIndex((word) => word.includes('\0') || !word.isWellFormed());
  if (bad >= 0) throw new KeelsonError(`command[${bad}] holds a NUL or half a character, which no argument can`);
  return command;
}

/** Starts an exec, or an attach if `command` is undefined. The caller has checked the options. */
export async function startSession(
  kube: Client,
  target: PodTarget,
  options: SessionOptions & Pick<SessionTerms, 'onErrorChannel'>,
  command: readonly string[] | undefined,
): Promise<Session> {
  const { stdin: hasStdin = false, tty = false } = options;
  const verb = command === undefined ? 'attach' : 'exec';
  const hasTty = tty !== false;
  const size = typeof tty === 'boolean' ? undefined : sizeMessage({ columns: tty?.columns, rows: tty?.rows });
  const scope = scopeOf(kube, verb, options);
  try {
    const pod = await podOf(kube, target, { ...options, signal: scope.signal });
    if (hasCompleted(pod)) {
      throw new KeelsonError(`cannot ${verb}: ${qualifiedName(pod)} has completed, in the phase ${pod.status.phase}`);
    }
    const container = options.container ?? defaultContainer(pod);
    const query = { container, command, stdin: hasStdin, stdout: true, stderr: !hasTty, tty: hasTty };
    const request = { path: podPath(pod, verb), query, signal: scope.signal };
    const link = await openLink(kube, request, upgradesFor(hasStdin, hasTty));
    scope.clearDeadline();
    if (size !== undefined) link.send(Channel.resize, size);
    return sessionOn(link, {
      title: `${verb} in ${qualifiedName(pod)}`,
      hasStdin,
      hasTty,
      scope,
      onErrorChannel: options.onErrorChannel,
    });
  } catch (error) {
    scope.release();
    throw error;
  }
}

/**
 * The protocols to try, best first. The API server passes a v4 WebSocket and SPDY straight to the node, and of the two,
 * only SPDY can signal the end of input. v5 comes after SPDY because the API server translates it, and reports a
 * success if its own connection to the node breaks.
 */
function upgradesFor(hasStdin: boolean, hasTty: boolean): Upgrade[] {
  const stream = (channel: number, streamtype: string, isInput: boolean = false): SpdyStream => {
    return { channel, headers: { streamtype }, isInput };
  };
  const streams = [
    stream(Channel.status, 'error'),
    ...(hasStdin ? [stream(Channel.stdin, 'stdin', true)] : []),
    stream(Channel.stdout, 'stdout'),
    hasTty ? stream(Channel.resize, 'resize', true) : stream(Channel.stderr, 'stderr'),
  ];
  const [v4, spdy, v5] = [{ protocol: V4 }, { protocol: V4, streams }, { protocol: V5 }];
  return hasStdin ? [spdy, v5, v4] : [v4, spdy, v5];
}
