import { resolve } from 'node:path';

import { BaseCp, configOf } from '../pods/pod-classes.js';
import { type LogArguments, pipeLog } from '../pods/pod-log.js';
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
    const { pathWithin, upload } = await import('../pods/pod-copies.js');
    const place = { namespace, name: podName, container: containerName };
    await upload(configOf(this), place, resolve(cwd, srcPath), tgtPath, pathWithin(srcPath));
  }
}
