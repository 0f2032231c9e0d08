// One forwarded TCP connection, in the protocol of a Pod's `portforward` subresource.
import type { Readable, Writable } from 'node:stream';

import type { Client } from '../../client/client.js';
import type { AbortScope } from '../../core/async/abort.js';
import { isApiError, NetworkError } from '../../core/errors.js';
import type { Pod } from '../../kinds/core/v1.js';
import type { Upgrade } from '../../transport/contract.js';
import type { Link } from '../../transport/upgrade/link.js';
import { inputOf } from '../exec/channel-streams.js';
import { ErrorChannel } from '../exec/exit-status.js';
import { openLink, podPath, V4 } from '../open-link.js';

const [DATA, ERROR] = [0, 1];
/**
 * How long a reply may still take once the local client has closed its sending side. A WebSocket cannot pass on such a
 * half-close. containerd does not pass it on either: it waits this long, and closes.
 */
export const LINGER_MS = 1000;

/** The Pod and port that forwarded connections go to. */
export interface Route {
  pod: Pod;
  port: number;
  /** Whether to try SPDY before a WebSocket. */
  prefersSpdy: boolean;
}

/**
 * Throws unless the user may forward to this Pod, and returns true if only SPDY's POST is allowed. The requests ask for
 * no upgrade, so nothing connects to the Pod, and a server that has no other objection answers 400.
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

/**
 * Opens an upgraded connection for one local connection. client-go shares one among all; here a slow or broken one
 * holds up no other.
 */
export function connectTo(kube: Client, { pod, port, prefersSpdy }: Route, signal: AbortSignal): Promise<Link> {
  const headers = { port: String(port), requestid: '0' };
  const streams = [
    { channel: ERROR, headers: { streamtype: 'error', ...headers } },
    { channel: DATA, headers: { streamtype: 'data', ...headers } },
  ];
  const upgrades: Upgrade[] = [{ protocol: V4 }, { protocol: 'portforward.k8s.io', streams }];
  const request = { path: podPath(pod, 'portforward'), query: { ports: port }, signal };
  return openLink(kube, request, prefersSpdy ? upgrades.reverse() : upgrades);
}

/**
 * Carries bytes both ways until the Pod's side closes. After a half-close that cannot be passed on, it closes the link
 * by aborting `scope`.
 */
export async function carry(source: Readable, sink: Writable, link: Link, scope: AbortScope): Promise<void> {
  const errorChannel = new ErrorChannel();
  // On a WebSocket, each channel begins with the port's number, in two bytes.
  const toSkip = link.protocol === V4 ? [2, 2] : [0, 0];
  link.receive((channel, message) => {
    const bytes = message.subarray(toSkip[channel]);
    toSkip[channel]! -= message.length - bytes.length;
    if (channel === ERROR) errorChannel.add(bytes);
    else if (channel === DATA && !sink.write(bytes)) link.pause();
  });
  sink.on('drain', () => link.resume());
  const input = inputOf(link, DATA, () =>
    link.canEnd ? link.end(DATA) : link.whenSilent(LINGER_MS, () => scope.abort()),
  );
  source.pipe(input);
  const [outcome] = await Promise.allSettled([link.closed]);
  source.unpipe(input).resume();
  // The error channel's text explains more than the broken connection that may follow it.
  if (errorChannel.text !== '') throw new NetworkError(errorChannel.text);
  if (outcome.status === 'rejected') throw outcome.reason;
}
