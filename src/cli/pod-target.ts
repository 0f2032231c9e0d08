// How a command line names a Pod and its container.
import type { Client } from '../client/client.js';
import type { KubeObjectInput } from '../core/object.js';
import type { Pod } from '../kinds/core/v1.js';
import { containersOf, defaultContainer, isDefaultArbitrary } from '../pods/containers.js';
import type { ConnectionFlags } from './connect.js';
import { printNote } from './print.js';
import { parseSelection } from './select.js';

export interface PodFlags extends ConnectionFlags {
  container?: string;
  podRunningTimeout?: number;
  quiet?: boolean;
}

/** The object that POD or TYPE/NAME stands for. */
export async function targetOf(kube: Client, word: string): Promise<KubeObjectInput> {
  // This spares discovery.
  const [, name] = /^(?:po(?:ds?)?\/)?([^/]+)$/.exec(word) ?? [];
  if (name !== undefined) return { apiVersion: 'v1', kind: 'Pod', metadata: { name } };
  const select = await parseSelection('this', word === '' ? ['pod', word] : [word], {});
  return (await select(kube)).named[0]!;
}

/** It says which one it takes, if that is only by chance. */
export function containerIn(pod: Pod, { container, quiet }: PodFlags): string {
  if (container) return container;
  const name = defaultContainer(pod);
  if (quiet !== true && isDefaultArbitrary(pod)) {
    const names = containersOf(pod).map((each) => each.name);
    printNote(`Defaulted container "${name}" out of: ${names.join(', ')}`);
  }
  return name;
}
