import { resolve } from 'node:path';

import type { BaseKubeConfig } from '../config/kube-config.js';
import { BaseCp, copyToContainer, Exec } from '../pods/pod-classes.js';
import { type LogArguments, pipeLog } from '../pods/pod-log.js';
import { BasePortForward } from '../pods/port-forward.js';
import type { WebSocketInterface } from '../pods/web-socket-handler.js';
import { AppsV1Api, CoreV1Api } from './generated/apis.js';
import type { KubeConfig } from './kube-config.js';
import { requesterOf } from './request-options.js';

/** Reads containers' logs into streams. */
export class Log {
  constructor(public config: KubeConfig) {}

  /** Resolves once the log has begun, to a stream with `abort`. It is `any`, since programs expect `request.Request`. */
  // oxlint-disable-next-line typescript/no-explicit-any
  log(...args: LogArguments): Promise<any> {
    return pipeLog(requesterOf(this.config), args, (options, container) => ({ ...options, container }));
  }
}

/** Copies files into containers and out of them. */
export class Cp extends BaseCp {
  constructor(config: BaseKubeConfig, execInstance?: Exec) {
    super(execInstance ?? new Exec(config), true);
  }

  /**
   * Copies the local `srcPath` to the same path below the container's folder `tgtPath`. A relative `srcPath` starts at
   * `cwd`.
   */
  async cpToPod(
    namespace: string,
    podName: string,
    containerName: string,
    srcPath: string,
    tgtPath: string,
    cwd: string = '.',
  ): Promise<void> {
    const { pathWithin } = await import('../pods/pod-copies.js');
    const route = { exec: this.execInstance, isV0: true, namespace, name: podName, container: containerName };
    await copyToContainer(route, resolve(cwd, srcPath), tgtPath, pathWithin(srcPath));
  }
}

/** Forwards one connection to a port of a Pod. */
export class PortForward extends BasePortForward {
  constructor(config: KubeConfig, disconnectOnErr: boolean = true, handler?: WebSocketInterface) {
    super(config, disconnectOnErr, handler, {
      service: async (...place) => (await config.makeApiClient(CoreV1Api).readNamespacedService(...place)).body,
      deployment: async (...place) => (await config.makeApiClient(AppsV1Api).readNamespacedDeployment(...place)).body,
      async pods(labelSelector, namespace) {
        const api = config.makeApiClient(CoreV1Api);
        return (await api.listNamespacedPod(namespace, undefined, undefined, undefined, undefined, labelSelector)).body;
      },
    });
  }
}
