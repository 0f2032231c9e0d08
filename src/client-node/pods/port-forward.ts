import type { Readable, Writable } from 'node:stream';

/** @ts-ignore Without `@types/ws` it is `any`, as in @kubernetes/client-node. */
import type { WebSocket } from 'ws';

import { formatSelector } from '../../core/selectors/selector.js';
import type { BaseKubeConfig } from '../config/kube-config.js';
import { forwardThrough } from './handler-sessions.js';
import { opened } from './opened.js';
import { readableOf } from './readable-input.js';
import { configOfPlain, WebSocketHandler, type WebSocketInterface } from './web-socket-handler.js';

type Forwarded = Promise<WebSocket | (() => WebSocket | null)>;
type ForwardArguments = [
  targetPorts: number[],
  output: Writable,
  err: Writable | null,
  input: Readable,
  retryCount?: number,
];

interface PodLike {
  metadata?: { name?: string; deletionTimestamp?: unknown };
  status?: { conditions?: { type: string; status: string }[] };
}

type Read<Result> = (nameOrSelector: string, namespace: string) => Promise<Result>;

/** The reads that find a Pod. Each entry point makes them with its API classes, which a program's tests may mock. */
interface Reads {
  service: Read<{ spec?: { selector?: object } }>;
  deployment: Read<{ spec?: { selector?: object } }>;
  pods: Read<{ items?: PodLike[] }>;
}

/**
 * The base of `PortForward` in both entry points. With a `retryCount`, each method resolves to a function that returns
 * the socket. The errors are plain ones in the words of @kubernetes/client-node, since programs compare their text.
 */
export abstract class BasePortForward {
  handler: WebSocketInterface;
  readonly #disconnectOnErr: boolean;
  readonly #reads: Reads;

  protected constructor(
    config: BaseKubeConfig,
    disconnectOnErr: boolean,
    handler: WebSocketInterface | undefined,
    reads: Reads,
  ) {
    this.handler = handler ?? new WebSocketHandler(config);
    this.#disconnectOnErr = disconnectOnErr;
    this.#reads = reads;
  }

  async portForward(namespace: string, podName: string, ...rest: ForwardArguments): Forwarded {
    const [[port, ...others], output, err, input, retryCount = 0] = rest;
    if (port === undefined) throw new Error('You must provide at least one port to forward to.');
    if (others.length > 0) throw new Error('Only one port is currently supported for port-forward');
    const place = { namespace, name: podName };
    const forwarding = { port, input: readableOf(input), output, err };
    const config = configOfPlain(this.handler);
    if (config === undefined)
      return forwardThrough(this.handler, place, forwarding, { retryCount, disconnectOnErr: this.#disconnectOnErr });
    const { forwardToPod } = await import('./pod-sessions.js');
    const socket = await opened<WebSocket>(forwardToPod(config, place, forwarding));
    return retryCount < 1 ? socket : (): WebSocket => socket;
  }

  /** Forwards to a ready Pod of a Service. The port is the Pod's, and not the Service's. */
  async portForwardService(namespace: string, serviceName: string, ...rest: ForwardArguments): Forwarded {
    const { spec } = await this.#reads.service(serviceName, namespace);
    const pod = await this.#readyPod(`Service ${namespace}/${serviceName}`, namespace, spec?.selector);
    return this.portForward(namespace, pod, ...rest);
  }

  async portForwardDeployment(namespace: string, deploymentName: string, ...rest: ForwardArguments): Forwarded {
    const { spec } = await this.#reads.deployment(deploymentName, namespace);
    const pod = await this.#readyPod(`Deployment ${namespace}/${deploymentName}`, namespace, spec?.selector);
    return this.portForward(namespace, pod, ...rest);
  }

  /** The name of a ready Pod that `selector` matches. One that is being deleted is the last choice. */
  async #readyPod(owner: string, namespace: string, selector: object | undefined): Promise<string> {
    const labels = formatSelector(selector ?? {});
    if (labels === '') throw new Error(`${owner} has no selector defined`);
    const pods = (await this.#reads.pods(labels, namespace)).items ?? [];
    const ready = pods.filter((pod) =>
      pod.status?.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True'),
    );
    const best = ready.find(({ metadata }) => !metadata?.deletionTimestamp) ?? ready[0];
    if (best !== undefined) return best.metadata!.name!;
    throw new Error(
      `No ${pods.length > 0 ? 'ready ' : ''}pods found with selector "${labels}" in namespace ${namespace}`,
    );
  }
}
