import type { Readable, Writable } from 'node:stream';

/** @ts-ignore Without `@types/ws` it is `any`, as in @kubernetes/client-node. */
import type { WebSocket } from 'ws';

import { isApiError, KeelsonError } from '../../core/errors.js';
import type { BaseKubeConfig } from '../config/kube-config.js';
import type { V1Status } from '../current/generated/models.js';
import { rethrow } from '../http/send.js';
import type { Forwarding } from './pod-sessions.js';

/** @kubernetes/client-node declares these streams as `any`. */
type Loose = object | null | undefined;
type Forwarded = Promise<WebSocket | (() => WebSocket | null)>;
type ForwardArguments = [
  targetPorts: number[],
  output: Writable,
  err: Writable | null,
  input: Readable,
  retryCount?: number,
];

/** Runs commands in containers. */
export class Exec {
  readonly #config: BaseKubeConfig;

  constructor(config: BaseKubeConfig, wsInterface?: unknown) {
    this.#config = withoutHandler(config, wsInterface);
  }

  /**
   * Resolves once the command has started. `statusCallback` is called with how it ended, even if the connection was
   * lost.
   */
  async exec(
    namespace: string,
    podName: string,
    containerName: string,
    command: string | string[],
    stdout: Writable | null,
    stderr: Writable | null,
    stdin: Readable | null,
    tty: boolean,
    statusCallback?: (status: V1Status) => void,
  ): Promise<WebSocket> {
    const { runInPod } = await import('./pod-sessions.js');
    const place = { namespace, name: podName, container: containerName };
    return opened(
      runInPod(this.#config, place, [command].flat().map(String), { stdout, stderr, stdin, tty }, statusCallback),
    );
  }
}

/** Connects to a container's own process. */
export class Attach {
  readonly #config: BaseKubeConfig;

  constructor(config: BaseKubeConfig, websocketInterface?: unknown) {
    this.#config = withoutHandler(config, websocketInterface);
  }

  async attach(
    namespace: string,
    podName: string,
    containerName: string,
    stdout: Writable | Loose,
    stderr: Writable | Loose,
    stdin: Readable | Loose,
    tty: boolean,
  ): Promise<WebSocket> {
    const { runInPod } = await import('./pod-sessions.js');
    const streams = { stdout: stdout as Writable, stderr: stderr as Writable, stdin: stdin as Readable, tty };
    return opened(runInPod(this.#config, { namespace, name: podName, container: containerName }, undefined, streams));
  }
}

/**
 * Forwards one connection to a port of a Pod. With a `retryCount`, each method resolves to a function that returns the
 * socket.
 */
export class PortForward {
  readonly #config: BaseKubeConfig;

  constructor(config: BaseKubeConfig, _disconnectOnErr?: boolean, handler?: unknown) {
    this.#config = withoutHandler(config, handler);
  }

  portForward(namespace: string, podName: string, ...rest: ForwardArguments): Forwarded {
    return this.#forward(undefined, namespace, podName, rest);
  }

  /** Forwards to a ready Pod of a Service. The port is the Pod's, and not the Service's. */
  portForwardService(namespace: string, serviceName: string, ...rest: ForwardArguments): Forwarded {
    return this.#forward({ apiVersion: 'v1', kind: 'Service' }, namespace, serviceName, rest);
  }

  portForwardDeployment(namespace: string, deploymentName: string, ...rest: ForwardArguments): Forwarded {
    return this.#forward({ apiVersion: 'apps/v1', kind: 'Deployment' }, namespace, deploymentName, rest);
  }

  async #forward(
    owner: { apiVersion: string; kind: string } | undefined,
    namespace: string,
    name: string,
    [ports, output, err, input, retryCount = 0]: ForwardArguments,
  ): Forwarded {
    const { forwardToPod } = await import('./pod-sessions.js');
    const forwarding: Forwarding = { ports, input, output, err };
    const socket = await opened(forwardToPod(this.#config, { namespace, name }, owner, forwarding));
    return retryCount < 1 ? socket : (): WebSocket => socket;
  }
}

/** Each `Cp`'s config. It is not a property, since a program's subclass may declare one of the same name. */
const configs = new WeakMap<BaseCp, BaseKubeConfig>();
export const configOf = (cp: BaseCp): BaseKubeConfig => configs.get(cp)!;

/** The base of `Cp` in both entry points. Each method resolves when the copy is complete. */
export class BaseCp {
  execInstance: Exec;

  constructor(config: BaseKubeConfig, execInstance?: Exec) {
    this.execInstance = execInstance ?? new Exec(config);
    configs.set(this, config);
  }

  /**
   * Copies `srcPath` from a container to the same path below the local folder `tgtPath`. A relative `srcPath` starts at
   * `cwd`.
   */
  async cpFromPod(
    namespace: string,
    podName: string,
    containerName: string,
    srcPath: string,
    tgtPath: string,
    cwd?: string,
  ): Promise<void> {
    const { download } = await import('./pod-copies.js');
    await download(configOf(this), { namespace, name: podName, container: containerName }, srcPath, tgtPath, cwd);
  }
}

/** Rewords a refused upgrade as `ws` does, since programs search the message for "Unexpected server response: 403". */
function opened(opening: Promise<unknown>): Promise<WebSocket> {
  return (opening as Promise<WebSocket>).catch((error: unknown) => {
    if (isApiError(error)) error.message = `Unexpected server response: ${error.code}: ${error.message}`;
    // @kubernetes/client-node rejects with the socket's error event, so programs read its `error` property.
    if (isApiError(error)) Object.defineProperty(error, 'error', { value: error });
    rethrow(error);
  });
}

function withoutHandler(config: BaseKubeConfig, handler: unknown): BaseKubeConfig {
  if (handler) throw new KeelsonError('keelson makes its own connections to Pods, and takes no WebSocket handler');
  return config;
}
