// The arguments and flags that choose a Pod and a container, and those of a session in one.
import { Option } from 'commander';

import type { Client } from '../../client/client.js';
import type { KubeObjectInput } from '../../core/object.js';
import type { Pod } from '../../kinds/core/v1.js';
import { parseResourceArgs, resolveResourceArgs } from '../../operations/selection.js';
import { containersOf, defaultContainer, isDefaultArbitrary } from '../../pods/containers.js';
import { printNote } from '../terminal/print.js';
import type { ConnectionFlags } from './connection.js';
import { shortFlagValue, timeout } from './values.js';

export interface PodFlags extends ConnectionFlags {
  container?: string;
  podRunningTimeout?: number;
  quiet?: boolean;
}

export interface SessionFlags extends PodFlags {
  stdin?: boolean;
  tty?: boolean;
}

/** The help for the argument. */
export const POD_ARG: string = 'a Pod, or TYPE/NAME of something that has Pods, such as deploy/web';

export const containerFlag = (): Option =>
  new Option('-c, --container <name>', "the container (default: the Pod's default one, or its first)").argParser(
    shortFlagValue,
  );

export const podTimeout = (usual: string): Option =>
  new Option(
    '--pod-running-timeout <duration>',
    `how long to wait for a Pod to start; 0 is no limit (default: ${usual})`,
  ).argParser(timeout);

/** The flags of exec and attach. */
export const sessionFlags = (): Option[] => [
  containerFlag(),
  new Option('-i, --stdin', 'pass on standard input'),
  new Option('-t, --tty', 'with -i, use a terminal'),
  new Option('-q, --quiet', 'print no notes'),
  podTimeout('1m'),
];

/** The object that POD or TYPE/NAME stands for. */
export async function targetOf(kube: Client, word: string): Promise<KubeObjectInput> {
  // A Pod needs no discovery.
  const [, name] = /^(?:po(?:ds?)?\/)?([^/]+)$/.exec(word) ?? [];
  if (name !== undefined) return { apiVersion: 'v1', kind: 'Pod', metadata: { name } };
  return (await resolveResourceArgs(kube, parseResourceArgs(word === '' ? ['pod', word] : [word]))).named[0]!;
}

/** The container of `-c`, or else the Pod's default. Like kubectl, it prints a note if that is merely the first of several. */
export function containerIn(pod: Pod, { container, quiet }: PodFlags): string {
  if (container) return container;
  const name = defaultContainer(pod);
  if (quiet !== true && isDefaultArbitrary(pod)) {
    const names = containersOf(pod).map((each) => each.name);
    printNote(`Defaulted container "${name}" out of: ${names.join(', ')}`);
  }
  return name;
}

/** Whether `-it` was given and standard input is a terminal. It prints a note if only the terminal is missing. */
export function canUseTty(flags: SessionFlags): boolean {
  if (flags.tty !== true || flags.stdin !== true) return false;
  if (!process.stdin.isTTY) printUnlessQuiet(flags, 'Unable to use a TTY - input is not a terminal');
  return process.stdin.isTTY === true;
}

export function printUnlessQuiet({ quiet }: SessionFlags, message: string): void {
  if (quiet !== true) printNote(message);
}
