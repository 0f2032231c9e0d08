// `Exec`, `Attach` and `PortForward` through a handler that the program supplies. Its tests match the paths as text, so
// each query has the order that @kubernetes/client-node gives it.
import { type ParsedUrlQueryInput, stringify } from 'node:querystring';

/** @ts-ignore Without `@types/ws` it is `any`, as in @kubernetes/client-node. */
import type { WebSocket } from 'ws';

import { segment } from '../../client/requests/paths.js';
import type { V1Status } from '../current/generated/models.js';
import type { Forwarding, Place, Streams } from './pod-sessions.js';
import { isResizable, TerminalSizeQueue } from './terminal-size-queue.js';
import { WebSocketHandler, type WebSocketInterface } from './web-socket-handler.js';

/** Runs a command in a container, or attaches if there is no command. */
export async function runThrough(
  handler: WebSocketInterface,
  { container, ...place }: Place & { container: string },
  command: string[] | undefined,
  streams: Streams,
  onStatus?: (status: V1Status) => void,
): Promise<WebSocket> {
  const [stdout, stderr, stdin] = [streams.stdout, streams.stderr, streams.stdin].map(Boolean);
  const { tty } = streams;
  const path = command
    ? pathOf(place, 'exec', { stdout, stderr, stdin, tty, command, container })
    : pathOf(place, 'attach', { container, stderr, stdin, stdout, tty });
  const socket = await handler.connect(path, null, (channel, bytes) => {
    const status = WebSocketHandler.handleStandardStreams(channel, bytes, streams.stdout, streams.stderr);
    if (status !== null) onStatus?.(status);
    return status === null || command === undefined;
  });
  if (streams.stdin) WebSocketHandler.handleStandardInput(socket, streams.stdin);
  if (isResizable(streams.stdout)) {
    const sizes = new TerminalSizeQueue();
    WebSocketHandler.handleStandardInput(socket, sizes, WebSocketHandler.ResizeStream);
    sizes.handleResizes(streams.stdout);
  }
  return socket;
}

/** Forwards one connection to a Pod's port. With a `retryCount`, it connects only when there is input to send. */
export async function forwardThrough(
  handler: WebSocketInterface,
  place: Place,
  { port, input, output, err }: Forwarding,
  { retryCount, disconnectOnErr }: { retryCount: number; disconnectOnErr: boolean },
): Promise<WebSocket | (() => WebSocket | null)> {
  const connect = (): Promise<WebSocket> => {
    // Each of the two channels begins with the port's number, in two bytes.
    const toSkip = [2, 2];
    return handler.connect(pathOf(place, 'portforward', { ports: port }), null, (channel, bytes) => {
      if (channel >= toSkip.length) return !disconnectOnErr;
      [output, err][channel]?.write(bytes.subarray(toSkip[channel]));
      toSkip[channel] = 0;
      return true;
    });
  };
  if (retryCount >= 1) return WebSocketHandler.restartableHandleStandardInput(connect, input, 0, retryCount);
  const socket = await connect();
  WebSocketHandler.handleStandardInput(socket, input);
  return socket;
}

function pathOf({ namespace, name }: Place, subresource: string, query: ParsedUrlQueryInput): string {
  const pod = `/api/v1/namespaces/${segment(namespace, 'namespace')}/pods/${segment(name, 'name')}`;
  return `${pod}/${subresource}?${stringify(query)}`;
}
