import type { Readable, Writable } from 'node:stream';

/** @ts-ignore Without `@types/ws` it is `any`, as in the original. */
import type { WebSocket } from 'ws';

import { isApiError, KeelsonError } from '../../core/errors.js';
import type { BaseKubeConfig } from '../config/kube-config.js';
import type { V1Status } from '../current/generated/models.js';
import { rethrow } from '../http/send.js';
import type { Forwarding } from './pod-sessions.js';

/** The original declares these streams as `any`. */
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

  /** It resolves once the command has started. `statusCallback` is told how it ended, a lost connection included. */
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

/** Carries one connection to a port of a Pod. With a `retryCount`, each method gives a function that gives the socket. */
export class PortForward {
  readonly #config: BaseKubeConfig;

  constructor(config: BaseKubeConfig, _disconnectOnErr?: boolean, handler?: unknown) {
    this.#config = withoutHandler(config, handler);
  }

  portForward(namespace: string, podName: string, ...rest: ForwardArguments): Forwarded {
    return this.#forward(undefined, namespace, podName, rest);
  }

  /** The port is that of the Service's Pod. */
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

/** It is no member, since a program's subclass may have one of that name. */
const configs = new WeakMap<BaseCp, BaseKubeConfig>();
export const configOf = (cp: BaseCp): BaseKubeConfig => configs.get(cp)!;

/** What the `Cp` of both entries has. Each call resolves when the copy is whole. */
export class BaseCp {
  execInstance: Exec;

  constructor(config: BaseKubeConfig, execInstance?: Exec) {
    this.execInstance = execInstance ?? new Exec(config);
    configs.set(this, config);
  }

  /** The copy is at `srcPath` within the local folder `tgtPath`. `cwd` is where a relative `srcPath` starts. */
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

/** Programs look for the status of a refusal in the words of `ws`. */
function opened(opening: Promise<unknown>): Promise<WebSocket> {
  return (opening as Promise<WebSocket>).catch((error: unknown) => {
    if (isApiError(error)) error.message = `Unexpected server response: ${error.code}: ${error.message}`;
    // The original rejects with an event of the socket's.
    if (isApiError(error)) Object.defineProperty(error, 'error', { value: error });
    rethrow(error);
  });
}

function withoutHandler(config: BaseKubeConfig, handler: unknown): BaseKubeConfig {
  if (handler) throw new KeelsonError('keelson makes its own connections to Pods, and takes no WebSocket handler');
  return config;
}
