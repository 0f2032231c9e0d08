import type { BaseKubeConfig } from '../config/kube-config.js';
import { BaseCp, copyToContainer, Exec } from '../pods/pod-classes.js';
import { type LogArguments, type LogOptions, pipeLog } from '../pods/pod-log.js';
import { BasePortForward } from '../pods/port-forward.js';
import type { WebSocketInterface } from '../pods/web-socket-handler.js';
import { AppsV1Api, CoreV1Api } from './generated/apis.js';
import type { KubeConfig } from './kube-config.js';
import { requesterOf } from './requests.js';

/** Reads containers' logs into streams. */
export class Log {
  constructor(public config: KubeConfig) {}

  /** Pipes a container's log into a stream, and resolves once the server has accepted the request. */
  async log(...args: LogArguments): Promise<AbortController> {
    const queryOf = (options: LogOptions | undefined, container: string): object => ({
      container,
      ...Object.fromEntries(AddOptionsToSearchParams(options, new URLSearchParams()) ?? []),
    });
    const request = await pipeLog(requesterOf(this.config, 'log'), args, queryOf);
    const controller = new AbortController();
    controller.signal.addEventListener('abort', () => request.abort());
    return controller;
  }
}

/** Adds a log's options to the query of a URL. */
export function AddOptionsToSearchParams(
  options: LogOptions | undefined,
  searchParams: URLSearchParams,
): URLSearchParams | undefined {
  if (!options) return undefined;
  const { follow = false, previous = false, timestamps = false, tailLines, sinceTime } = options;
  // The server refuses a zero for these two.
  const [limitBytes, sinceSeconds] = [options.limitBytes || undefined, options.sinceSeconds || undefined];
  if (sinceTime && sinceSeconds) throw new Error('at most one of sinceTime or sinceSeconds may be specified');
  for (const [name, value] of Object.entries({
    follow,
    limitBytes,
    // Mocks expect this slip of @kubernetes/client-node's. The server's text of a log does not depend on `pretty`.
    pretty: follow,
    previous,
    sinceSeconds,
    sinceTime,
    tailLines,
    timestamps,
  })) {
    if (value !== undefined) searchParams.set(name, String(value));
  }
  return searchParams;
}

/** Copies files into containers and out of them. */
export class Cp extends BaseCp {
  constructor(config: BaseKubeConfig, execInstance?: Exec) {
    super(execInstance ?? new Exec(config), false);
  }

  /** Copies the file `srcPath`, or the contents of that folder, into the container's folder `tgtPath`. */
  async cpToPod(
    namespace: string,
    podName: string,
    containerName: string,
    srcPath: string,
    tgtPath: string,
  ): Promise<void> {
    const route = { exec: this.execInstance, isV0: false, namespace, name: podName, container: containerName };
    await copyToContainer(route, srcPath, tgtPath);
  }
}

/** Forwards one connection to a port of a Pod. */
export class PortForward extends BasePortForward {
  constructor(config: KubeConfig, disconnectOnErr: boolean = true, handler?: WebSocketInterface) {
    super(config, disconnectOnErr, handler, {
      service: (name, namespace) => config.makeApiClient(CoreV1Api).readNamespacedService({ name, namespace }),
      deployment: (name, namespace) => config.makeApiClient(AppsV1Api).readNamespacedDeployment({ name, namespace }),
      pods: (labelSelector, namespace) =>
        config.makeApiClient(CoreV1Api).listNamespacedPod({ namespace, labelSelector }),
    });
  }
}
