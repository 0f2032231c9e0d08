import type { Readable, Writable } from 'node:stream';

import type { Client } from '../../client/client.js';
import type { AbortScope } from '../../core/async/abort.js';
import { isApiError, NetworkError } from '../../core/errors.js';
import type { Pod } from '../../kinds/core/v1.js';
import type { Upgrade } from '../../transport/contract.js';
import type { Link } from '../../transport/upgrade/link.js';
import { inputOf } from '../exec/channel-streams.js';
import { Verdict } from '../exec/exit-status.js';
import { openLink, podPath, V4 } from '../open-link.js';

const [DATA, ERROR] = [0, 1];
/** A WebSocket cannot pass on a half close. containerd does not either: it allows this long for a reply, and closes. */
export const LINGER_MS = 1000;

/** Where connections go. */
export interface Route {
  pod: Pod;
  port: number;
  /** Whether to try SPDY before a WebSocket. */
  prefersSpdy: boolean;
}

/**
 * Checks that the user may forward to a Pod, and says whether that is only by SPDY's POST. It asks for no upgrade, so
 * nothing connects to the Pod, and a server that has no other objection answers 400.
 */
export async function needsSpdy(kube: Client, pod: Pod, signal: AbortSignal): Promise<boolean> {
  const refusalOf = (method: 'GET' | 'POST'): Promise<unknown> =>
    kube.request({ method, path: podPath(pod, 'portforward'), signal }).then(
      () => undefined,
      (error: unknown) => (isApiError(error, 'Forbidden') ? error : undefined),
    );
  if ((await refusalOf('GET')) === undefined) return false;
  const refusal = await refusalOf('POST');
  if (refusal !== undefined) throw refusal;
  return true;
}

/** Each connection gets a link of its own, so that a slow or broken one holds up no other. */
export function connectTo(kube: Client, { pod, port, prefersSpdy }: Route, signal: AbortSignal): Promise<Link> {
  const headers = { port: String(port), requestid: '0' };
  const streams = [
    { channel: ERROR, headers: { streamtype: 'error', ...headers } },
    { channel: DATA, headers: { streamtype: 'data', ...headers } },
  ];
  const ways: Upgrade[] = [{ protocol: V4 }, { protocol: 'portforward.k8s.io', streams }];
  const request = { path: podPath(pod, 'portforward'), query: { ports: port }, signal };
  return openLink(kube, request, prefersSpdy ? ways.reverse() : ways);
}

/** Carries bytes both ways until the far side closes. It aborts `scope`, which the link follows, once it is not needed. */
export async function carry(source: Readable, sink: Writable, link: Link, scope: AbortScope): Promise<void> {
  const verdict = new Verdict();
  // On a WebSocket, each channel begins with the port's number.
  const toSkip = link.protocol === V4 ? [2, 2] : [0, 0];
  link.receive((channel, message) => {
    const bytes = message.subarray(toSkip[channel]);
    toSkip[channel]! -= message.length - bytes.length;
    if (channel === ERROR) verdict.add(bytes);
    else if (channel === DATA && !sink.write(bytes)) link.pause();
  });
  sink.on('drain', () => link.resume());
  const input = inputOf(link, DATA, () =>
    link.canEnd ? link.end(DATA) : link.whenSilent(LINGER_MS, () => scope.abort()),
  );
  source.pipe(input);
  const [outcome] = await Promise.allSettled([link.closed]);
  source.unpipe(input).resume();
  // This says more than the broken link that may follow it.
  if (verdict.text !== '') throw new NetworkError(verdict.text);
  if (outcome.status === 'rejected') throw outcome.reason;
}
