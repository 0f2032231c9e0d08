// exec and attach.
import type { Client } from '../client/client.js';
import { KeelsonError } from '../core/errors.js';
import type { KubeObjectInput } from '../core/object.js';
import { containersOf } from '../pods/containers.js';
import type { Session } from '../pods/exec/session.js';
import { startAttach, startExec } from '../pods/exec/start-session.js';
import { findPod } from '../pods/find-pod.js';
import { withClient } from './connect.js';
import { containerIn, type PodFlags, targetOf } from './pod-target.js';
import { printNote, printStream } from './print.js';
import { withRawTerminal } from './terminal.js';

interface SessionFlags extends PodFlags {
  stdin?: boolean;
  tty?: boolean;
  filename?: string[];
}

/** What a shell reports of a program that SIGPIPE has ended. */
const BROKEN_PIPE = 141;

export async function runExec(words: string[], command: string[], flags: SessionFlags): Promise<void> {
  if (command.length === 0 || words.length + Number(flags.filename !== undefined) !== 1) {
    throw new KeelsonError('exec needs a Pod, then --, then a command, as in: keelson exec web -- ls -l');
  }
  await withClient(flags, async (kube) => {
    const target = words[0] === undefined ? await targetInFile(kube, flags) : await targetOf(kube, words[0]);
    const pod = await findPod(kube, target, { podTimeoutMs: flags.podRunningTimeout });
    const options = { container: containerIn(pod, flags), stdin: flags.stdin, tty: canUseTty(flags) };
    await join(await startExec(kube, pod, { ...options, command }), options);
  });
}

export async function runAttach(word: string, flags: SessionFlags): Promise<void> {
  await withClient(flags, async (kube: Client) => {
    const pod = await findPod(kube, await targetOf(kube, word), { podTimeoutMs: flags.podRunningTimeout });
    const container = containerIn(pod, flags);
    // Whether there is a terminal was settled when the container started.
    const hasTty = containersOf(pod).some(({ name, tty }) => name === container && tty === true);
    if (flags.tty === true && !hasTty) note(flags, `Unable to use a TTY - container ${container} did not allocate one`);
    const options = { container, stdin: flags.stdin, tty: canUseTty({ ...flags, tty: hasTty }) };
    const session = await startAttach(kube, pod, options);
    if (options.tty) note(flags, "If you don't see a command prompt, try pressing enter.");
    await join(session, options);
  });
}

async function targetInFile(kube: Client, flags: SessionFlags): Promise<KubeObjectInput> {
  const select = await (await import('./select.js')).parseSelection('exec', [], flags);
  const { named } = await select(kube);
  if (named.length !== 1) throw new KeelsonError(`exec needs one object, and -f gives ${named.length}`);
  return named[0]!;
}

function canUseTty(flags: SessionFlags): boolean {
  if (flags.tty !== true || flags.stdin !== true) return false;
  if (!process.stdin.isTTY) note(flags, 'Unable to use a TTY - input is not a terminal');
  return process.stdin.isTTY === true;
}

function note({ quiet }: SessionFlags, message: string): void {
  if (quiet !== true) printNote(message);
}

/** Makes a session's streams and exit code those of this process. */
async function join(session: Session, { stdin, tty }: { stdin: boolean | undefined; tty: boolean }): Promise<void> {
  const pass = async (): Promise<number | undefined> => {
    if (stdin === true) {
      const fail = (cause: Error): unknown =>
        session.stdin.destroy(new KeelsonError(`cannot read the input: ${cause.message}`));
      process.stdin.on('error', fail).pipe(session.stdin);
    }
    const outputs = [printStream(session.stdout, process.stdout), printStream(session.stderr, process.stderr)];
    const outcomes = await Promise.allSettled(outputs);
    return outcomes.some((each) => each.status === 'fulfilled' && !each.value) ? undefined : session.exitCode;
  };
  try {
    const exitCode = await (tty ? withRawTerminal(session, pass) : pass());
    if (exitCode) printNote(`command terminated with exit code ${exitCode}`);
    if (exitCode !== 0) process.exitCode = exitCode ?? process.exitCode ?? BROKEN_PIPE;
  } finally {
    if (stdin === true) process.stdin.destroy();
  }
}
