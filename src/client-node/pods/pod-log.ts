import { once } from 'node:events';
import type { Writable } from 'node:stream';

import { segment } from '../../client/requests/paths.js';
import { report } from '../../watch/report-error.js';
import { type Requester, StreamingRequest } from '../http/requests.js';
import type { DoneCallback } from '../informer/watch-events.js';
import { endOutput } from './pipe-output.js';

/** Which part of a container's log to read, and whether to follow it. */
export interface LogOptions {
  follow?: boolean;
  limitBytes?: number;
  pretty?: boolean;
  previous?: boolean;
  sinceSeconds?: number;
  sinceTime?: string;
  tailLines?: number;
  timestamps?: boolean;
}

export type LogArguments = [
  namespace: string,
  podName: string,
  containerName: string,
  stream: Writable,
  ...rest: [options?: LogOptions | undefined] | [done: DoneCallback, options?: LogOptions | undefined],
];

/**
 * Pipes a container's log into a stream, and resolves once the server has accepted the request. The stream is closed
 * when the log ends or fails.
 */
export async function pipeLog(
  requester: Requester,
  [namespace, pod, container, stream, ...rest]: LogArguments,
  queryOf: (options: LogOptions | undefined, container: string) => object,
): Promise<StreamingRequest> {
  const [done, options] = (typeof rest[0] === 'function' ? rest : [undefined, rest[0]]) as [DoneCallback?, LogOptions?];
  const path = `/api/v1/namespaces/${segment(namespace, 'namespace')}/pods/${segment(pod, 'name')}/log`;
  const request = new StreamingRequest(await requester.prepare(path, queryOf(options, container)), requester);
  await once(request, 'response').catch((error: unknown) => (done?.(error), Promise.reject(error)));

  const leave = (): void => request.abort();
  stream.once('close', leave);
  request
    .on('error', () => {})
    .once('close', () => {
      const { errored } = request;
      stream.off('close', leave);
      if (errored && !done && stream.listenerCount('error') > 0) return void stream.destroy(errored);
      if (errored && !done && request.listenerCount('error') === 1) report(`the log of ${pod}`, errored, undefined);
      endOutput(stream);
      done?.(errored);
    });
  if (stream.destroyed) leave();
  else request.pipe(stream, { end: false });
  return request;
}
