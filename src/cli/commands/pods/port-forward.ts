import { KeelsonError } from '../../../core/errors.js';
import { type PortForward, portForward, type PortForwardOptions } from '../../../pods/port-forward/port-forward.js';
import { isPort } from '../../../pods/port-forward/ports.js';
import { withClient } from '../../connect.js';
import { POD_ARG, type PodFlags, podTimeout, targetOf } from '../../flags/pod.js';
import { collectList } from '../../flags/values.js';
import { print, printWarning } from '../../terminal/print.js';
import type { Verb } from '../../verb.js';

interface PortForwardFlags extends PodFlags {
  address?: string[];
}

export function define(verb: Verb): void {
  verb
    .argument('<pod>', `${POD_ARG} or svc/web`)
    .argument('<ports...>', 'REMOTE, LOCAL:REMOTE, or :REMOTE for a free local port; REMOTE may be a name')
    .option('--address <addresses>', 'the IP addresses to listen on, with commas (default: localhost)', collectList)
    .flags(podTimeout('1m'))
    .completes('pod')
    .examples('port-forward svc/web 8080:80', 'port-forward db-0 :5432')
    .handler(runPortForward);
}

/** Forwards until Ctrl-C, which exits with 0, or until the target is gone. */
async function runPortForward(flags: PortForwardFlags, [word = '', ...ports]: string[]): Promise<void> {
  const pairs = ports.map(pairOf);
  await withClient(flags, async (kube) => {
    const target = await targetOf(kube, word);
    const forwards: PortForward[] = [];
    for (const [index, pair] of pairs.entries()) {
      const forward = await portForward(kube, target, {
        ...pair,
        address: flags.address,
        podTimeoutMs: flags.podRunningTimeout,
        onConnection: () => print(`Handling connection for ${forwards[index]?.localPort}\n`),
        onError: (error) => printWarning(error.message),
      });
      forwards.push(forward);
    }
    process.once('SIGINT', () => kube.close());
    for (const { addresses, localPort, remotePort } of forwards) {
      const hosts = addresses.map((address) => (address.includes(':') ? `[${address}]` : address));
      for (const host of hosts) print(`Forwarding from ${host}:${localPort} -> ${remotePort}\n`);
    }
    await Promise.all(forwards.map(({ closed }) => closed));
  });
}

function pairOf(word: string): Pick<PortForwardOptions, 'port' | 'localPort'> {
  const [, local, remote = '0'] = /^(?:(\d*):)?([^:]+)$/.exec(word) ?? [];
  const port = /^\d+$/.test(remote) ? Number(remote) : remote;
  if ((typeof port === 'number' && !isPort(port)) || (Number(local) > 0 && !isPort(Number(local)))) {
    throw new KeelsonError(`expected REMOTE or LOCAL:REMOTE, with ports up to 65535, but found "${word}"`);
  }
  return { port, localPort: local === undefined ? 'same' : Number(local) };
}
