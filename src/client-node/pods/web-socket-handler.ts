// The channel protocol of exec, attach and port-forward over a WebSocket: each message starts with its channel's number.
import type { RequestOptions } from 'node:https';
import type { Readable, Writable } from 'node:stream';

/** @ts-ignore Without `@types/ws` it is `any`, as in @kubernetes/client-node. */
import type { WebSocket } from 'ws';

import { ConfigError, KeelsonError } from '../../core/errors.js';
import { report } from '../../watch/report-error.js';
import { type BaseKubeConfig, serverOf } from '../config/kube-config.js';
import type { V1Status } from '../current/generated/models.js';
import { opened } from './opened.js';
import { endOutput } from './pipe-output.js';

/** Takes a message, and returns false to close the connection. */
type TextHandler = (text: string) => boolean;
type BinaryHandler = (stream: number, buff: Buffer) => boolean;
type SocketFactory = (uri: string, protocols: string[], opts: RequestOptions) => WebSocket;

/** Opens the connections of an `Exec`, an `Attach` or a `PortForward`. A program's tests may supply their own. */
export interface WebSocketInterface {
  connect(path: string, textHandler: TextHandler | null, binaryHandler: BinaryHandler | null): Promise<WebSocket>;
}

/** The streams that a `WebSocketHandler` closes when the server closes their channels. */
export interface StreamInterface {
  stdin: Readable;
  stdout: Writable;
  stderr: Writable;
}

const OPEN = 1;
const PROTOCOLS = ['v5.', 'v4.', 'v3.', 'v2.', ''].map((version) => `${version}channel.k8s.io`);

/** Opens a WebSocket to a path of the current cluster. Its static methods carry streams over one. */
export class WebSocketHandler implements WebSocketInterface {
  static readonly StdinStream: number = 0;
  static readonly StdoutStream: number = 1;
  static readonly StderrStream: number = 2;
  static readonly StatusStream: number = 3;
  static readonly ResizeStream: number = 4;
  static readonly CloseStream: number = 255;

  /** Whether a subprotocol can end one channel and leave the others open. */
  static supportsClose(protocol: string): boolean {
    return protocol === PROTOCOLS[0];
  }

  static closeStream(channel: number, { stdin, stdout, stderr }: StreamInterface): void {
    if (channel === WebSocketHandler.StdinStream) stdin.pause();
    else endOutput([undefined, stdout, stderr][channel]);
  }

  /** Writes a message to its output. A Status ends both outputs instead, and is returned. */
  static handleStandardStreams(
    channel: number,
    bytes: Buffer,
    stdout: Writable | null,
    stderr: Writable | null,
  ): V1Status | null {
    if (bytes.length === 0) return null;
    if (channel === WebSocketHandler.StatusStream) {
      for (const output of [stdout, stderr]) endOutput(output);
      return JSON.parse(bytes.toString()) as V1Status;
    }
    const output = [undefined, stdout, stderr][channel];
    if (!output) throw new KeelsonError(`Unknown stream: ${channel}`);
    output.write(bytes);
    return null;
  }

  /** Sends a stream on a channel. At its end the channel is closed, or before v5 the whole connection. */
  static handleStandardInput(socket: WebSocket, input: Readable, channel: number = 0): boolean {
    input.on('data', (chunk: string | Buffer) => socket.send(messageOf(channel, chunk, input.readableEncoding)));
    input.on('end', () => {
      if (WebSocketHandler.supportsClose(socket.protocol))
        socket.send(Buffer.of(WebSocketHandler.CloseStream, channel));
      else socket.close();
    });
    return true;
  }

  /** Sends a chunk, and returns the socket that took it. If `socket` is not open, up to `retryCount` new ones are made. */
  static async processData(
    chunk: string | Buffer,
    socket: WebSocket | null,
    connect: () => Promise<WebSocket>,
    channel: number = 0,
    retryCount: number = 3,
    encoding?: BufferEncoding | null,
  ): Promise<WebSocket | null> {
    let current = socket;
    for (let tries = 0; current?.readyState !== OPEN; tries++) {
      if (tries >= retryCount) throw new KeelsonError("can't send data to ws");
      current = await connect();
    }
    current.send(messageOf(channel, chunk, encoding));
    return current;
  }

  /** As `handleStandardInput`, but it connects at the first chunk and after a close. The result gives the latest socket. */
  static restartableHandleStandardInput(
    connect: () => Promise<WebSocket>,
    input: Readable,
    channel: number = 0,
    retryCount: number = 3,
    _addFlushForTesting?: boolean,
  ): () => WebSocket | null {
    if (retryCount < 0) throw new KeelsonError("retryCount can't be lower than 0.");
    let socket: WebSocket | null = null;
    let sent: Promise<unknown> = Promise.resolve();
    const send = async (chunk: string | Buffer): Promise<void> => {
      socket = await WebSocketHandler.processData(chunk, socket, connect, channel, retryCount, input.readableEncoding);
    };
    let hasFailed = false;
    // After a chunk is lost, none of the later ones is sent.
    const inTurn = (step: () => unknown): void => {
      sent = sent.then(step);
      sent.catch(
        (error: unknown) => hasFailed || ((hasFailed = true), report('a connection to a Pod', error, undefined)),
      );
    };
    input.on('data', (chunk: string | Buffer) => inTurn(() => send(chunk)));
    input.on('end', () => inTurn(() => socket?.close()));
    return () => socket;
  }

  /** `socketFactory` replaces keelson's own connection. Without `streams`, the close of a channel closes no stream. */
  constructor(
    readonly config: BaseKubeConfig,
    readonly socketFactory?: SocketFactory,
    readonly streams?: StreamInterface,
  ) {}

  /** Resolves once the connection is open. `path` includes its query. */
  async connect(
    path: string,
    textHandler: TextHandler | null,
    binaryHandler: BinaryHandler | null,
  ): Promise<WebSocket> {
    const { config, socketFactory, streams } = this;
    if (!config.getCurrentCluster()) throw new ConfigError('No cluster is defined.');
    const listenTo = (socket: WebSocket): void => {
      socket.onmessage = ({ data }: { data: unknown }): void => {
        const message = Buffer.from(data as Uint8Array);
        if (streams && message[0] === WebSocketHandler.CloseStream) WebSocketHandler.closeStream(message[1]!, streams);
        const goesOn =
          typeof data === 'string' ? textHandler?.(data) : binaryHandler?.(message[0]!, message.subarray(1));
        if (goesOn === false) socket.close();
      };
    };
    if (socketFactory === undefined) {
      const { openSocket } = await import('./pod-sessions.js');
      return opened(openSocket(config, path, (socket) => listenTo(socket as unknown as WebSocket)));
    }
    // The server is chosen with the user, since the context may change while a credential plugin runs.
    const url = serverOf(config).replace(/^http/, 'ws') + path;
    const options: RequestOptions = {};
    await config.applyToHTTPSOptions(options);
    const socket = socketFactory(url, [...PROTOCOLS], options);
    listenTo(socket);
    return new Promise((resolve, reject) => {
      socket.onopen = (): void => resolve(socket);
      socket.onerror = reject;
    });
  }
}

// oxlint-disable-next-line typescript/unbound-method
const OWN_CONNECT = WebSocketHandler.prototype.connect;

/**
 * The config of a handler that a program has in no way replaced or changed. Only then may keelson's own sessions stand
 * in for the handler, with their backpressure and their fallback to SPDY.
 */
export function configOfPlain(handler: WebSocketInterface): BaseKubeConfig | undefined {
  const { config, socketFactory, streams } = handler as WebSocketHandler;
  return handler.connect === OWN_CONNECT && !socketFactory && !streams ? config : undefined;
}

function messageOf(channel: number, chunk: string | Uint8Array, encoding?: BufferEncoding | null): Buffer {
  return Buffer.concat([
    Buffer.of(channel),
    typeof chunk === 'string' ? Buffer.from(chunk, encoding ?? 'utf8') : chunk,
  ]);
}
